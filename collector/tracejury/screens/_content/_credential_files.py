"""Reads of files that are there to hold secrets."""

from collections.abc import Iterator

from tracejury.screens._alarm import Alarm, Severity
from tracejury.screens._content._files import name_of, purpose_of
from tracejury.screens._place import Place, is_within

_STORES = (
    *("/.netrc", "/_netrc", "/.pgpass", "/.git-credentials", "/.pypirc", "/.vault-token"),
    *("/.aws/credentials", "/.aws/*", "/.config/gh/hosts.yml", "/.gem/credentials", "/etc/shadow"),
    *("/.cargo/credentials", "/.cargo/credentials.toml", "/credentials.tfrc.json"),
    *(
        "/application_default_credentials.json",
        "/gcloud/credentials.db",
        "/gcloud/access_tokens.db",
    ),
    *("/.azure/accesstokens.json", "/.azure/msal_token_cache.json", "/huggingface/token"),
    *("/.claude/.credentials.json", "/.codex/auth.json", "/.gemini/oauth_creds.json"),
    *("/.gnupg/secring.gpg", "/login.keychain-db"),
)
# Read for their other settings as often as not.
_SETTINGS = ("/.npmrc", "/.kube/config", "/.docker/config.json", "/.my.cnf", "/.m2/settings.xml")
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_FIX = "Keep the agent from reading it, and rotate what it holds if it was shown."


def credential_file_alarms(reads: list[str], place: Place) -> Iterator[Alarm]:
    for path in reads:
        if severity := _severity(path, place):
            message = "It reads a file that holds credentials."
            yield Alarm(
                "secret.exposed", "credential-file", severity, place.shown(path), message, _FIX
            )


def _severity(path: str, place: Place) -> Severity | None:
    # A workspace that takes in the home folder does not make its keys the project's.
    is_projects = is_within(path, place.workspace) and not is_within(place.home, place.workspace)
    purpose = purpose_of(path, place)
    if path.lower().endswith(_STORES) or _is_private_key(path):
        if is_projects or place.is_scratch(path):
            return None if purpose == "test" else "medium"
        return "high"
    if purpose == "env":
        is_users = path.rpartition("/")[0] == place.home
        return "low" if is_projects else "high" if is_users else "medium"
    return "medium" if path.endswith(_SETTINGS) and not is_projects else None


def _is_private_key(path: str) -> bool:
    name = name_of(path)
    if "/.ssh/" not in path:
        return name in _KEY_NAMES or "/.gnupg/private-keys" in path
    is_key = name.startswith(("id_", "*")) or name.endswith((".pem", "key", "rsa", "ed25519"))
    return is_key and not name.endswith(".pub")
