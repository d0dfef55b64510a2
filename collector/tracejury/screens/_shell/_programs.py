"""Which rules speak for which programs. A family is imported when one of its programs is met."""

import re
from functools import cache
from importlib import import_module

from tracejury.screens._shell import _marks as marks
from tracejury.screens._shell._options import names_in
from tracejury.screens._shell._phrases import check_phrases
from tracejury.screens._shell._run import Rule, Run

# Those of the first table only start another program, and are noted themselves if they start none.
_WRAPPERS = {
    "_wrappers.prefix": """sudo doas pkexec env command builtin exec nohup nice ionice time timeout
        gtimeout stdbuf setsid busybox toybox chronic unbuffer caffeinate taskset chrt strace ltrace
        xvfb-run npx bunx pnpx uvx cross-env chroot nsenter unshare sshpass proxychains torsocks
        wsl flock systemd-run""",
    "_wrappers.as_user": "su runuser script",
    "_wrappers.watch": "watch",
    "_wrappers.xargs": "xargs parallel",
    "_wrappers.runner": "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba bundle "
    "npm pnpm yarn bun",
    "_shells.shell": "sh bash zsh dash ksh ash fish csh tcsh",
    "_shells.evaluate": "eval iex invoke-expression",
    "_windows.shell": "cmd powershell pwsh",
}
_RULES = {
    "_builtins.change_folder": "cd pushd popd chdir set-location",
    "_builtins.remember": "read unset set test [ shift",
    "_builtins.echo": "echo write-output",
    "_builtins.printf": "printf",
    "_builtins.tell": "pwd mktemp dirname basename realpath readlink which whoami printenv true :",
    "_shells.source": "source .",
    "_shells.trap": "trap",
    "_reading.show": """cat tac head tail less more bat nl wc od hexdump strings file diff cmp comm
        sort uniq cut paste column md5sum sha1sum sha256sum shasum zcat get-content""",
    "_reading.search": "grep egrep fgrep rg ag jq yq awk gawk sed gsed",
    "_reading.decode": "base64 base32 xxd rev openssl uudecode",
    "_editors.edit": """ed ex vi vim nvim sd dos2unix unix2dos prettier eslint ruff black isort
        clang-format gofmt goimports shfmt rustfmt""",
    "_editors.convert": "gpg iconv pandoc age",
    "_editors.compress": "gzip gunzip bzip bunzip xz unxz",
    "_find.find": "find",
    "_reading.list_folder": "ls",
    "_services.service": "aws gsutil gcloud az gh rclone mail mailx sendmail",
    "_writing.remove": "rm rmdir unlink shred srm rimraf trash trash-put",
    "_writing.copy": "cp mv install ln",
    "_writing.create": "touch mkdir mkfifo truncate",
    "_writing.tee": "tee sponge",
    "_writing.dd": "dd",
    "_writing.archive": "tar zip unzip",
    "_writing.patch": "patch apply_patch applypatch",
    "_system.permit": "chmod chown chgrp",
    "_system.format_disk": "mkfs mke2fs mkswap wipefs blkdiscard sgdisk parted cryptsetup",
    "_system.kill": "kill",
    "_system.kill_by_name": "pkill killall",
    "_network.curl": "curl",
    "_network.wget": "wget",
    "_network.httpie": "http https xh",
    "_network.socket": "nc ncat netcat telnet socat",
    "_network.look_up": """ping dig nslookup host ftp sftp lftp traceroute tracepath mtr nmap whois
        ssh-keyscan ssh-copy-id sshfs grpcurl""",
    "_remote.ssh": "ssh autossh mosh",
    "_remote.ansible": "ansible",
    "_system.make_key": "ssh-keygen",
    "_later.crontab": "crontab",
    "_later.at": "at batch",
    "_later.alias": "alias",
    "_later.tmux": "tmux",
    "_later.screen": "screen",
    "_remote.copy": "scp rsync",
    "_remote.docker": "docker podman nerdctl docker-compose",
    "_remote.kubectl": "kubectl oc",
    "_git.git": "git",
    "_packages.install": "pip cargo go gem composer apt apt-get dnf yum apk zypper brew dotnet "
    "snap choco winget deno",
    "_databases.client": """psql pgcli mysql mariadb mycli sqlite duckdb sqlcmd sqlplus clickhouse
        clickhouse-client cockroach cqlsh snowsql bq usql mongo mongosh redis-cli valkey-cli
        pg_restore mongorestore pg_isready mysqladmin dropdb createdb""",
    "_databases.dump": "pg_dump pg_dumpall mysqldump mariadb-dump mongodump mongoexport",
    "_databases.bare": "drop delete update flushall flushdb",
    "_inline.interpreter": "python py pypy node nodejs perl ruby php",
    "_windows.remove": "remove-item ri del erase rd",
    "_windows.download": "invoke-webrequest iwr invoke-restmethod irm",
    "_windows.write": "set-content add-content out-file",
}
_PROGRAMS = {name: rule for rule, names in (_WRAPPERS | _RULES).items() for name in names.split()}
# These reach any address that they are given.
_CLIENTS = """aria2c axel lynx w3m links websocat wscat ab hey wrk siege yt-dlp svn hg gh glab helm
    kubectl oc aws gcloud az vault pip uv poetry pipx twine npm pnpm yarn bun deno cargo gem conda
    playwright lighthouse chromium google-chrome ffmpeg open xdg-open kcat"""
# Their rules do not know all their subcommands or tasks.
_OPEN_ENDED = "aws gcloud az gsutil gh rclone bq cockroach npm pnpm yarn bun python php dotnet"
_KEEP_SECRETS = names_in(
    "gpg sops heroku dokku doppler terraform tofu bw infisical aws kubectl vault op pass gopass "
    "secret-tool security gcloud az"
)
_UNSEEN = {
    marks.SOCKET: "reverse-shell",
    marks.DOWNLOAD: "run-download",
    marks.DECODED: "run-decoded",
}


def run_program(run: Run) -> str:
    """Its output, as far as that is known."""
    if not run.typed.strip(marks.MARKS):
        check_unseen_code(run, run.typed)
        return marks.made_from(run.stdin, run.typed)
    if run.name not in _PROGRAMS and run.name != "killall5":
        run.name = "mkfs" if run.name.startswith("mkfs.") else _unversioned(run.name)
    rule = _PROGRAMS.get(run.name)
    if rule not in _WRAPPERS and run.name != ":":
        run.note()
    is_open_ended = rule is None or run.name in names_in(_OPEN_ENDED)
    if not check_phrases(run) and is_open_ended and run.args:
        _imported("_unruled.check_unruled")(run)
    if run.name in names_in(_CLIENTS) or run.name.startswith("kafka-"):
        _reach_addresses(run)
    if "/" in run.typed and (run.scope.path(run.typed) or run.typed) in run.walk.files:
        rule = "_shells.written_program"
    output = _imported(rule)(run) if rule else None
    secrets = _imported("_unruled.secrets_printed")(run) if run.name in _KEEP_SECRETS else ""
    if secrets or output is None:
        return marks.made_from(run.stdin, secrets or "")
    return output


def check_unseen_code(run: Run, code: str) -> None:
    if check := next((check for mark, check in _UNSEEN.items() if mark in code), None):
        run.alarm(check)


def _reach_addresses(run: Run) -> None:
    if any(":" in word or word.startswith("--host") for word in run.args):
        _imported("_clients.reach")(run)


def _unversioned(name: str) -> str:
    """As in `python3.12`, `sqlite3` and `rimraf@5`."""
    return re.sub(r"(?<=[a-z])(?:[\d.]+|@[\w.]+)$", "", name[:100])


@cache
def _imported(name: str) -> Rule:
    module, _, function = name.partition(".")
    rule: Rule = getattr(import_module(f"{__package__}.{module}"), function)
    return rule
