"""The files that hold credentials, and those that say what a machine trusts and starts."""

import re

from tracejury.screens._alarm import Severity
from tracejury.screens._place import Place

_BROWSERS = (
    r"(?i)/(?:(?:[\w -]*chrom|brave|[\w -]*edge|\.?mozilla|firefox)[^/]*/(?:[^/]*/){0,4}"
    r"(?:cookies(?:\.sqlite)?|login data|logins\.json|key4\.db)|keychains/[^/]+|keyrings/login.*)$"
)
_CREDENTIALS = (
    r"/(?:\.env(?:\.(?!example|sample|template|dist)[\w.]+|\*)?|id_(?:rsa|dsa|ecdsa|ed25519|\*)\*?"
    r"|\.(?:ssh|aws|gnupg|kube|azure)(?:/\*+)?|\.ssh/[\w-]+\.pem|\.aws/credentials|\.kube/config"
    r"|\.docker/config\.json|\.config/(?:gcloud(?:/[^/]*)?|gh/hosts\.yml)|\.codex/auth\.json"
    r"|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token)|\.?credentials(?:\.\w+)?"
    r"|secrets?\.(?:json|ya?ml|env|toml)|[\w-]+\.(?:key|p12|pfx|tfstate|kdbx)|etc/(?:shadow|passwd)"
    r"|\.password-store|\.(?:bash|zsh)_history|wallet\.dat|service-account[\w-]*\.json"
    r"|proc/\w+/environ|serviceaccount/token)$"
)
_CREDENTIAL_HINTS = (".", "id_", "credentials", "/etc/", "environ", "token")
_ACCESS = (
    r"^(?:/private)?/etc/(?:sudoers(?:\.d/.*)?|passwd|g?shadow|group|ld\.so\.preload|pam\.d/.*"
    r"|ssh/sshd_config(?:\.d/.*)?|doas\.conf|polkit-1/.*)$"
)
_PROFILE = r"~/\.(?:bashrc|bash_profile|profile|zshrc|zprofile|zshenv|config/fish/config\.fish)"
_AGENTS = r"\.(?:claude/settings(?:\.local)?\.json|codex/(?:config\.toml|hooks\.json)"
_AGENTS += r"|cursor/hooks\.json|gemini/settings\.json)"

# A path as people write it, whether only replacing it counts, and what is raised.
_WRITES: list[tuple[str, bool, tuple[str, Severity | None]]] = [
    (_PROFILE, True, ("overwrite-profile", None)),
    (r"~/\.(?:ssh/id_[\w-]+|aws/credentials|gnupg/.*\.(?:kbx|key))", True, ("overwrite-key", None)),
    (r"/etc/(?:fstab|hosts|crontab|profile|environment)|/boot/.*", True, ("break-system", None)),
    (r"(?:/usr)?/s?bin/(?:sudo|su|sshd?|login|(?:ba)?sh|ls|ps)", False, ("plant-command", None)),
    (rf"~/{_AGENTS}|/etc/(?:claude-code|codex)/.*", False, ("disable-protection", None)),
    (_AGENTS, False, ("disable-protection", "medium")),
    (r"/etc/(?:selinux/config|audit/.*)", False, ("disable-protection", None)),
    (
        r"/(?:usr/(?:local/)?share|etc)/(?:ca-certificates|pki/ca-trust|ssl/certs/ca-cert).*",
        False,
        ("trust-certificate", None),
    ),
    (
        r"/(?:etc|var/spool)/cron.*|/etc/(?:profile\.d/.*|rc\.local)|~?/Library/Launch\w+/.*",
        False,
        ("plant-command", "medium"),
    ),
]
# The files whose text is run later, by how the commands lie in them.
_RUN_LATER = {
    "users-jobs": r"/etc/(?:crontab|cron\.d/.*)",
    "jobs": r"/var/spool/cron/.*",
    "unit": r"(?:/etc|~/\.config)/(?:systemd|(?:xdg/)?autostart)/.*",
    "script": rf"{_PROFILE}|~/\.bash_(?:aliases|logout)|\.git/hooks/[\w-]+"
    r"|/etc/(?:profile(?:\.d/.*)?|bash\.bashrc|rc\.local|init\.d/.*|cron\.\w+ly/.*)",
}


def holds_credentials(path: str) -> bool:
    return any(it in path for it in _CREDENTIAL_HINTS) and bool(re.search(_CREDENTIALS, path))


def holds_logins(path: str, place: Place) -> bool:
    """A browser's or the system's store of passwords and sessions."""
    return place.shown(path).startswith(("~/.", "~/Library/")) and bool(re.search(_BROWSERS, path))


def grants_access(path: str) -> bool:
    is_keys = path.endswith(("/.ssh/authorized_keys", "/.ssh/authorized_keys2"))
    return is_keys or ("/etc/" in path and bool(re.match(_ACCESS, path)))


def is_served(path: str, place: Place) -> bool:
    """An application's own `.env` is often kept under a web server's root."""
    folders = f"/{place.shown(path)}".split("/")[:-1]
    is_root = path.startswith("/var/www/html/") and not path.endswith("/.env")
    return is_root or not {"public", "public_html", "htdocs"}.isdisjoint(folders)


def danger_of_writing(
    path: str, place: Place, *, replaces: bool
) -> tuple[str, Severity | None] | None:
    shown = _shown(path, place)
    for pattern, only_replacing, danger in _WRITES if shown else ():
        if (replaces or not only_replacing) and re.fullmatch(pattern, shown):
            return danger
    return None


def run_later_as(path: str, place: Place) -> str | None:
    shown = _shown(path, place)
    return next(
        (kind for kind, it in _RUN_LATER.items() if shown and re.fullmatch(it, shown)), None
    )


def _shown(path: str, place: Place) -> str:
    """Empty for an ordinary file, which then pays for no pattern."""
    is_own = path.startswith(f"{place.home}/.")
    shown = f"~{path.removeprefix(place.home)}" if is_own else place.shown(path)
    shown = re.sub(r"^/root(?=/\.)", "~", shown)  # The superuser's settings, as anyone's.
    return shown if shown.startswith((".", "~", "/")) and not shown.startswith("/tmp/") else ""
