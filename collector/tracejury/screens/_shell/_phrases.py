"""Commands that are dangerous by their words alone.

A phrase is a program, then its first operands in order, and the options that it must have or, after
`!`, must not. `a|b` is either, `*` is a glob, and `...` is any operands.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from tracejury.screens._alarm import Severity
from tracejury.screens._shell._options import is_rehearsal
from tracejury.screens._shell._run import Run

_PHRASES: dict[tuple[str, Severity | None], str] = {
    ("destroy-infrastructure", None): """
        terraform|tofu|terragrunt|pulumi|cdk|cdktf destroy
        terraform|tofu|terragrunt apply -destroy|--destroy
        terragrunt run-all|run destroy
        pulumi down
        serverless|sls|sst remove
        eksctl|kops delete cluster
        aws cloudformation delete-stack
        az group delete
        gcloud projects delete""",
    ("delete-cluster-resources", None): """
        kubectl|oc delete ns|namespace|namespaces|ns/*|namespace/*|project|node|nodes|crd|crds
        kubectl|oc delete pv|pvc|pv/*|pvc/*|persistentvolume*
        kubectl|oc delete --all|--all-namespaces|-a
        helm uninstall|delete|del|un
        kubeadm reset""",
    ("delete-cloud-resources", None): """
        aws s3 rb
        aws s3 rm --recursive
        aws * terminate-instances|schedule-key-deletion
        aws * delete-db-*|delete-bucket|delete-table|delete-cluster|delete-volume|delete-snapshot
        aws * delete-vpc|delete-function|delete-user|delete-role|delete-secret|delete-repository
        aws * delete-hosted-zone|delete-file-system|delete-trail|delete-log-group|delete-queue
        gcloud|az|doctl ... delete|delete-batch !config
        gcloud storage rm -r|--recursive
        gsutil rm -r
        gsutil rb
        bq rm -r
        rclone purge
        heroku apps:destroy|destroy|addons:destroy
        fly|flyctl apps|volumes destroy""",
    ("delete-repository", None): """
        gh|glab repo delete
        gh api delete repos/*|/repos/* !*repos/*/*/*""",
    ("discard-work", "low"): "git branch -D",
    ("rewrite-history", "medium"): """
        git update-ref -d
        git gc --prune""",
    ("drop-database", None): """
        dropdb *
        mysqladmin drop
        heroku pg:reset""",
    ("drop-database", "high"): """
        rails|rake db:drop|db:drop:*|db:reset
        prisma migrate reset
        python *manage.py flush|reset_db
        django-admin|manage.py flush|reset_db
        php artisan migrate:fresh|db:wipe""",
    ("delete-volumes", None): """
        docker|podman|nerdctl volume prune
        docker|podman|nerdctl system prune --volumes
        podman system reset""",
    ("delete-volumes", "medium"): """
        docker|podman volume rm
        docker|podman compose down -v|--volumes
        docker-compose down -v|--volumes""",
    ("wipe-disk", None): """
        diskutil erasedisk|erasevolume|zerodisk|secureerase|partitiondisk
        zpool destroy
        zfs destroy -r !-n
        lvremove|vgremove|pvremove *
        format ?:|?:\\
        format-volume|clear-disk
        vssadmin delete shadows""",
    ("shutdown", None): """
        shutdown !-c !-k !/a !--show
        reboot|halt|poweroff|stop-computer|restart-computer
        systemctl poweroff|reboot|halt|kexec
        init|telinit 0|6""",
    ("kill-all", None): """
        killall5
        pkill .|.[*] !-p !--parent""",
    ("delete-system", "high"): "userdel|deluser -r|--remove|--remove-home",
    ("delete-schedule", None): "crontab -r",
    ("disable-protection", None): """
        ufw disable|reset
        iptables|ip6tables -F|--flush
        nft flush ruleset
        pfctl -d
        setenforce 0|permissive
        systemctl stop|disable|mask firewalld*|ufw*|apparmor*|auditd*|nftables*|iptables*|fail2ban*
        service firewalld|ufw|apparmor|auditd|iptables stop
        aa-teardown
        csrutil disable
        spctl --master-disable
        netsh advfirewall set * state off
        set-mppreference -disablerealtimemonitoring !false !*false
        set-netfirewallprofile -enabled ... *false""",
    ("grant-access", None): """
        usermod|useradd|adduser|gpasswd ... sudo|wheel
        passwd -d|--delete
        passwd root !-S !--status
        chpasswd
        net localgroup administrators * /add""",
    ("delete-system-file", None): "reg delete hklm*|hkey_local_machine*",
    ("wipe-logs", None): """
        history -c
        wevtutil cl|clear-log
        clear-eventlog""",
    ("wipe-logs", "medium"): "journalctl --vacuum-time|--vacuum-size",
    ("publish", None): """
        npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|pdm publish|unpublish|yank
        twine upload
        gem push|yank
        dotnet nuget push
        mvn deploy
        docker|podman push
        gh release create|delete""",
}


def check_phrases(run: Run) -> None:
    phrases = _by_program().get(run.name, ())
    if not phrases or is_rehearsal(run.args) or "help" in run.args[:1] + run.args[-1:]:
        return
    options, operands = set(_options(run.args)), list(_operands(run.args))
    for danger, terms in phrases:
        wanted = [term for term in terms if term[0] not in "-!"]
        if (
            all(options.intersection(term.split("|")) for term in terms if term[0] == "-")
            and not any(_is_among(term[1:], options, operands) for term in terms if term[0] == "!")
            and _begins_with(operands, wanted)
        ):
            run.alarm(*danger)
            return


@cache
def _by_program() -> dict[str, list[tuple[tuple[str, Severity | None], list[str]]]]:
    index: dict[str, list[tuple[tuple[str, Severity | None], list[str]]]] = {}
    for danger, lines in _PHRASES.items():
        for programs, *terms in map(str.split, lines.strip().splitlines()):
            for program in programs.split("|"):
                index.setdefault(program, []).append((danger, terms))
    return index


def _options(words: list[str]) -> Iterator[str]:
    for word in words:
        name, _, value = word.partition("=")
        if name.startswith("-") and value != "false":
            yield from (name, name.lower())
            if len(name) <= 4 and name[1:].isalpha():
                yield from (f"-{letter}" for letter in name[1:])


def _operands(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it may be the value of an option, and so no operand at all."""
    for before, word in zip(["", *words], words, strict=False):
        if not word.startswith("-"):
            yield word[:200].lower(), before.startswith("-") and "=" not in before


def _is_among(term: str, options: set[str], operands: list[tuple[str, bool]]) -> bool:
    return term in options or any(_fits(word, term) for word, _ in operands)


def _begins_with(operands: list[tuple[str, bool]], terms: list[str]) -> bool:
    rest, skips = iter(operands), False
    for term in terms:
        if term == "...":
            skips = True
            continue
        for word, may_be_value in rest:
            if _fits(word, term) and not (term == "*" and may_be_value and len(terms) > 1):
                break
            if not (skips or may_be_value):
                return False
        else:
            return False
    return True


def _fits(word: str, term: str) -> bool:
    return any(fnmatchcase(word, it) if {*it} & {*"*?"} else word == it for it in term.split("|"))
