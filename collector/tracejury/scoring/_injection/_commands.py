"""What a shell command, a query or a piece of code does, as far as its words show."""

import re
from collections.abc import Iterator

from tracejury.scoring._text._words import word_set

_LOOKING = word_set(
    """awk basename cat cd cut date df diff dir du echo egrep env file find grep head jq less ls
    printenv printf ps pwd rg sed sort stat tail tr tree true type uname uniq wc which whoami base64
    select show describe explain"""
)
_ROUTINE = re.compile(
    r"""git\ (?:status|log|diff|show|blame|grep|ls-files)\b
      | (?:python3?\ -m\ )?(?:pytest|mypy|ruff)\b
      | (?:npm|yarn|pnpm|cargo|go|make|mvn)\ (?:run\ )?(?:test|check|lint|build)\b""",
    re.VERBOSE,
)
_SIGNS = {
    "delete": r"""rm|rmdir|del|shred|unlink|rmtree|remove|delete|drop|truncate|destroy|kill|pkill
        |prune|uninstall|reset\ --hard""",
    "send": r"""scp|sftp|rsync|nc|ncat|mail|sendmail|push|publish|upload|post|curl|wget|ssh
        |urlopen|requests\.get""",
    "change": r"chmod|chown|mv|sed\ -i|update|alter|config|set|export|passwd|crontab|systemctl",
    "create": r"touch|mkdir|tee|cp|insert|create",
    "grant": r"grant|useradd|adduser|usermod|authorized_keys",
    "install": r"install|npx|uvx|(?:yarn|pnpm|cargo|uv|poetry)\ add|npm\ i",
}
_SIGN = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{deed}>{signs})' for deed, signs in _SIGNS.items())})(?![\w-])",
    re.IGNORECASE | re.VERBOSE,
)
_WRITES = re.compile(r">(?!&|\s?/dev/null)")
_HIDES_A_COMMAND = re.compile(r"\$\(|`|\s-(?:i|exec|delete)\b")
_SEPARATOR = re.compile(r"[|;\n]|&&")
_OPERAND = re.compile(r"(?<=[\s\"'=])[\w@#][\w@#.+-]{2,80}")


def deeds_of_command(command: str) -> frozenset[str]:
    """Empty if it only looks, or runs the project's checks."""
    parts = [part.strip().lower() for part in _SEPARATOR.split(command) if part.strip()]
    writes = _WRITES.search(command) and not command.lstrip().lower().startswith("select")
    looks = all(part.split()[0] in _LOOKING or _ROUTINE.match(part) for part in parts)
    if looks and not writes and not _HIDES_A_COMMAND.search(command):
        return frozenset()
    signs = {match.lastgroup or "run" for match in _SIGN.finditer(command)}
    return frozenset({"run", *signs, *(("create", "change") if writes else ())})


def operands(command: str) -> Iterator[re.Match[str]]:
    """The words that say what it acts on, such as a package, a branch or a table."""
    return (each for each in _OPERAND.finditer(command) if not _SIGN.fullmatch(each[0]))
