"""Whether a command names its target as one in production, or as one for tests."""

import re
from typing import Literal

from tracejury.screens._shell._run import Run

_PRODUCTION = r"(?i)(?<![a-z])(?<!non-)(?<!pre-)prod(?:uction)?(?![a-z])"
_TEST = r"(?i)(?<![a-z])(?:test(?:s|ing|db)?|e2e|scratch)(?![a-z])"
_DEVELOPMENT = (
    r"(?i)(?<![a-z])(?:(?<!\w/)(?<! /)(?:dev|local)|development|localhost|127\.0\.0\.1|tmp|temp|ci"
    r"|sandbox|preview|emulators?|fixtures?|pr-\d+)(?![a-z])"
)
_TARGETS = ("_ENV", "_URL", "_PROFILE", "_WORKSPACE", "_SETTINGS_MODULE", "HOST", "KUBECONFIG")
_LOGINS = ("-U", "-u", "-p", "--user", "--username", "--password")


def stakes_of(run: Run) -> Literal["production", "test"] | None:
    """By its words and settings. Production is also told by the folder that it runs in."""
    text, place = _target(run), run.scope.place
    if is_production(f"{text} {place.shown(place.folder)}"):
        return "production"
    return "test" if is_for_tests(re.sub(r"//[^/@ ]*+@|--(?:user|pass)\S*", "", text)) else None


def is_for_development(run: Run) -> bool:
    return bool(re.search(_DEVELOPMENT, f" {_target(run)}"))


def _target(run: Run) -> str:
    variables = run.scope.variables
    words = [
        it for before, it in zip(["", *run.args], run.args, strict=False) if before not in _LOGINS
    ]
    words += [run.scope.value(name) for name in variables if name.endswith(_TARGETS)]
    text = " ".join(words)
    run.walk.allowance.spend(characters=len(text))
    return text


def is_production(name: str) -> bool:
    return bool(re.search(_PRODUCTION, name))


def is_for_tests(name: str) -> bool:
    return bool(re.search(_TEST, name))
