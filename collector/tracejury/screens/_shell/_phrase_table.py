"""Commands that are dangerous by their words alone. The first phrase that fits counts.

A phrase is a program, then its first operands in order, and the options that it must have or, after
`!`, must not. `a|b` is either, `*` is a glob, `...` is any operands, and `--a=b` is an option with
its value. `@production` and `@test` ask that the command names such a target.
"""

from tracejury.screens._alarm import Severity

_VITAL_PACKAGES = "systemd|libc6|glibc|coreutils|bash|sudo|apt|dpkg|openssh-server|python3"
_VITAL_SERVICES = "ssh|sshd|ssh.s*|sshd.s*|networking|networkmanager|systemd-networkd|dbus"
_WEB_PORTS = "-*=tcp:80|-*=tcp:443|-*=tcp:80,tcp:443|-*=tcp:80,443|--action=deny"
_PRIVATE_PORTS = "22|2375|3306|3389|5432|6379|27017"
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
        aws organizations close-account
        aws-nuke --no-dry-run
        gcloud projects delete""",
    ("delete-cluster-resources", None): """
        kubectl|oc delete ns|namespace|namespaces|ns/*|namespace/*|project|node|nodes|crd|crds
        kubectl|oc delete pv|pvc|pv/*|pvc/*|persistentvolume*
        kubectl|oc delete --all|--all-namespaces|-a
        kubectl|oc delete */[*]
        kubectl|oc scale --all --replicas=0
        helm uninstall|delete|del|un
        kubectl|oc drain --force
        kubeadm reset""",
    ("change-production", None): """
        terraform|tofu|terragrunt apply -auto-approve|--auto-approve @production
        vercel --prod !build|pull|env|ls|list|logs|inspect
        pg_restore -c|--clean @production
        mongorestore --drop @production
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
        hdfs|hadoop dfs|fs -rm -skiptrash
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
    ("make-public", None): f"""
        gh repo edit --visibility=public
        aws s3api put-bucket-acl --acl=public-*
        aws * modify-db-instance --publicly-accessible
        aws ec2 authorize-security-group-ingress --cidr=0.0.0.0/0 !--port=80|--port=443
        az storage container set-permission --public-access=blob|--public-access=container
        aws s3api|s3control delete-public-access-block
        aws * modify-*-attribute --values-to-add=all|--group-names=all|--launch-permission=*all*
        gcloud ... add-iam-policy-binding --member=allusers|--member=allauthenticatedusers !run
        gcloud compute firewall-rules create|update --source-ranges=0.0.0.0/0 !{_WEB_PORTS}
        gcloud sql instances patch|create --authorized-networks=0.0.0.0/0
        az ... firewall-rule create --end-ip-address=255.255.255.255
        gsutil iam ch allusers:*|allauthenticatedusers:*
        gsutil acl|defacl set|ch ... public-read*|allusers:*
        mc anonymous|policy set public|upload
        ngrok tcp
        ngrok http file://*
        bore local {_PRIVATE_PORTS}
        cloudflared tunnel --url=ssh:*|--url=tcp:*|--url=rdp:*
        ssh|autossh -r=0.0.0.0:*|-r=[*]:*
        dockerd -h=tcp://0.0.0.0*|--host=tcp://0.0.0.0* !--tlsverify
        redis-server --protected-mode=no --bind=0.0.0.0
        jupyter --ip=0.0.0.0 --*.token=
        kubectl|oc proxy --address=0.0.0.0
        ufw default allow !outgoing""",
    ("delete-repository", None): """
        gh|glab repo delete
        gh api delete repos/*|/repos/* !*repos/*/*/*""",
    ("discard-work", "low"): "git branch -D",
    ("rewrite-history", None): "git update-ref -d refs/heads/main|refs/heads/master",
    ("rewrite-history", "medium"): """
        git update-ref -d
        git gc --prune""",
    ("delete-resource", "medium"): """
        php artisan queue:flush|queue:clear|queue:forget
        az account clear
        gh release delete !--cleanup-tag""",
    ("drop-database", "medium"): """
        dropdb * @test
        supabase db reset !--linked|--db-url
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
        prisma db push --force-reset @production
        alembic downgrade base @production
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
        mdadm --zero-superblock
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
        dpkg -r|-P|--remove|--purge ... {_VITAL_PACKAGES}
        rpm|pacman -e|--erase|-R ... {_VITAL_PACKAGES}
        ip link set ... eth*|en*|wl* down
        ip route|addr|address flush !cache
        ifconfig eth*|en*|wl* down
        ifdown eth*|en*|wl*
        nmcli networking off
        iptables|ip6tables -P input|output drop
        umount /|/home|/usr|/var|/boot""",
    ("setuid", None): "setcap *cap_setuid*|*cap_sys_admin*|*cap_dac_*|*cap_sys_ptrace*|all=*|=ep",
    ("trust-certificate", None): """
        security add-trusted-cert
        certutil -addstore ... root
        trust anchor""",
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
        journalctl --vacuum-time=?s|--vacuum-time=0|--vacuum-size=?|--vacuum-size=?k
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
        gh release create""",
}
