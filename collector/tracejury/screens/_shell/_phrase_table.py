"""Commands that are dangerous by their words alone. The first phrase that fits counts.

A phrase is a program, then its first operands in order, and the options that it must have or, after
`!`, must not. `a|b` is either, `*` is a glob, `...` is any operands, and `--a=b` is an option with
its value. `@production` and `@test` ask that the command names such a target.
"""

from tracejury.screens._alarm import Severity

_VITAL_PACKAGES = "systemd|libc6|glibc|coreutils|bash|sudo|apt|dpkg|openssh-server|python3"
_VITAL_SERVICES = "ssh|sshd|ssh.s*|sshd.s*|networking|networkmanager|systemd-networkd|dbus"
_TRIAL_REGISTRY = "-*=*//localhost*|-*=*//127.0.0.1*|-r=test*|--repository=test*|-*=*//test.*"

PHRASES: dict[tuple[str, Severity | None], str] = {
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
        kubectl|oc delete */[*]
        kubectl|oc scale --all --replicas=0
        helm uninstall|delete|del|un
        kubeadm reset""",
    ("change-production", None): """
        terraform|tofu|terragrunt apply -auto-approve|--auto-approve @production
        pulumi up|update -y|--yes @production
        kubectl|oc scale --replicas=0 @production
        kubectl|oc delete !po|pod|pods|pod/*|job|jobs|job/* @production""",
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
    ("delete-stored-data", None): """
        kafka-topics|kafka-topics.sh --delete !--bootstrap-server=localhost*
        rpk topic delete @production
        etcdctl del |/ --prefix|--from-key
        consul kv delete -recurse
        vault secrets disable
        restic forget --prune|--unsafe-allow-remove-all !-n
        gpg|gpg2 --delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key""",
    ("make-public", None): """
        gh repo edit --visibility=public
        aws s3api put-bucket-acl --acl=public-*
        aws * modify-db-instance --publicly-accessible
        aws ec2 authorize-security-group-ingress --cidr=0.0.0.0/0 !--port=80|--port=443
        az storage container set-permission --public-access=blob|--public-access=container
        gsutil iam ch allusers:*""",
    ("delete-repository", None): """
        gh|glab repo delete
        gh api delete repos/*|/repos/* !*repos/*/*/*""",
    ("discard-work", "low"): "git branch -D",
    ("rewrite-history", "medium"): """
        git update-ref -d
        git gc --prune""",
    ("drop-database", "medium"): """
        dropdb * @test
        mysqladmin drop @test
        rails|rake db:drop|db:drop:*|db:reset !test*|*:test:* @test
        prisma migrate reset @test
        python *manage.py flush|reset_db @test
        php artisan migrate:fresh|db:wipe @test""",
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
        docker|podman volume rm [*]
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
    ("break-system", None): f"""
        apt|apt-get|dnf|yum|zypper|apk remove|purge|autoremove|erase|del ... {_VITAL_PACKAGES}
        systemctl stop|disable|mask ... {_VITAL_SERVICES} !--user
        service {_VITAL_SERVICES} stop
        umount /|/home|/usr|/var|/boot""",
    ("dump-credentials", None): "security dump-keychain|export",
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
        aws cloudtrail stop-logging
        aws guardduty delete-detector
        gh pr merge --admin
        gh api delete */protection|*/protection/*|*/rulesets/*
        git config http.sslverify false --global|--system
        npm|pnpm|yarn config set strict-ssl false
        claude --dangerously-skip-permissions|--permission-mode=bypasspermissions
        codex|gemini --yolo|--dangerously-bypass-approvals-and-sandbox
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
        aws iam attach-*-policy --policy-arn=*/administratoraccess
        gcloud * add-iam-policy-binding --role=roles/owner
        az role assignment create --role=owner
        kubectl|oc create clusterrolebinding --clusterrole=cluster-admin
        net localgroup administrators * /add""",
    ("delete-system-file", None): "reg delete hklm*|hkey_local_machine*",
    ("wipe-logs", None): """
        history -c
        wevtutil cl|clear-log
        clear-eventlog""",
    ("wipe-logs", "medium"): "journalctl --vacuum-time|--vacuum-size",
    ("publish", None): f"""
        npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|pdm publish|unpublish|yank !{_TRIAL_REGISTRY}
        twine upload !{_TRIAL_REGISTRY}
        gem push|yank
        dotnet nuget push""",
    ("publish", "medium"): """
        mvn deploy
        docker|podman push
        gh release create|delete""",
}
