"""Finding secrets in text: by their own format, or by the name that they are given."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import re2

from tracejury.redaction._patterns import lazily

# One kind for all that only its surroundings give away, so that its mask is the same everywhere.
CREDENTIAL = "credential"

_FORMATS = {
    "anthropic_key": r"sk-ant-[\w-]{20,}",
    "openai_key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",
    "aws_key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "github_token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "gitlab_token": r"glpat-[\w-]{20,}",
    "google_key": r"AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",
    "groq_key": r"gsk_[A-Za-z0-9]{40,}",
    "huggingface_token": r"hf_[A-Za-z0-9]{30,}",
    "npm_token": r"npm_[A-Za-z0-9]{36,}",
    "pypi_token": r"pypi-AgE[\w-]{40,}",
    "sendgrid_key": r"SG\.[\w-]{20,}\.[\w-]{40,}",
    "slack_token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{15,}",
    "slack_webhook": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "stripe_key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "xai_key": r"xai-[A-Za-z0-9]{40,}",
    "jwt": r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*",
}
_KEY_LABEL = r"[A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = (
    rf"-----BEGIN{_KEY_LABEL}(?:"
    rf"(?:[\w+/=:,.\s\\]|-\w)+-----END{_KEY_LABEL}"
    r"|(?:(?:\s|\\+[nr])+[A-Za-z0-9+/=]{16,})+)"  # A key that was cut off has no last line.
)
_NAME = (
    r"(?i:pass(?:word|wd|phrase)|secret|token|authorization|credentials?|cookie"
    r"|(?:api|access|secret|private|account|signing|encryption|subscription)[ _-]?key)"
)
# The letter of an escaped `\n`, or of a terminal's colour code, hides the start of the next word.
_START = r"(?:\b|\\[nrt]|\\u[0-9a-fA-F]{4}|\[[0-9;]*[mK])"
_QUOTE = r"""\\*["']"""
_ALTERNATIVES = {
    "masked": r"(\[secret:\w+:[0-9a-f]+\])",
    "private_key": f"({_PRIVATE_KEY})",
    **{kind: f"{_START}({pattern})" for kind, pattern in _FORMATS.items()},
    "bearer": rf"{_START}(?i:bearer) +([\w.~+/-]{{8,}}=*)",
    "url": r""":\\*/\\*/[^\s:/@"'\\]*:([^\s/"'\\]+)@""",
    "flag": r"( -[pa]| -[fikLsSv]*u| --user)",
    "option": (
        r"--((?:[a-z]{3,}-|db-)?password|(?:api-|access-|auth-)?token|client-secret|api-key) +"
    ),
    "name": rf"({_NAME})(?:(?:{_QUOTE})?\]?\s*(?:=>|:=|[:=])| is:? )[ \t]*",
}
_KINDS = list(_ALTERNATIVES)

_options = re2.Options()
_options.encoding = re2.Options.Encoding.LATIN1
_UNION = re2.compile("|".join(_ALTERNATIVES.values()).encode(), _options)

_SECRET_NAME = lazily(rf"{_NAME}\Z")
_CURSOR_NAME = lazily(
    r"(?i)(?:page|pagination|next|continuation|cursor|sync|idempotency|[be]os|pad|unk|stop)"
    r"[ _-]?token\Z"
)
_PLACEHOLDER = lazily(
    r"(?i)\$\{.*\}|(?-i:\$[A-Z_]+)|\{.*\}|<.*>|\[.*\]|%s|[*x.•\s]*"
    r"|none|null|true|false|redacted|required|str|string"
)
_SCHEME = lazily(r"(?i)(?:bearer|basic|token) +")
_QUOTED = lazily(rb"""(\\{0,7}["'])((?:\\.|[^\\\r\n]){0,4096}?)\1""")
_BARE = lazily(rb"""(?i:(?:bearer|basic|token) +)?[^\s"'`\\,;&<>()\[\]{}]{1,4096}+(?![(\[{])""")
# Only the program tells whether such a flag takes a password.
_WORDS = rb"(?:\ (?:\\\n|[^\n|;&])*)?"
_PROGRAM_OF_FLAG = lazily(
    rb"""(?x)(?:(?<![\w/-])|(?<=bin/)|(?<=\\n))(?:(?P<login>curl%b\ (?:-\w*u|--user))
      | (?P<joined>(?:mysql\w*|mariadb[\w-]*)%b\ -p)
      | (?:sshpass|(?:mongo\w*|(?:docker|podman|az|oc)\ login)%b)\ -p
      | redis-cli%b\ -a)\Z"""
    % ((_WORDS,) * 4)
)
# It ends where a shell would end it, or its mask would hide the next command from the screens.
_FLAGS_VALUE = lazily(
    rb"""([ =]?)(?:(\\{0,7}["'])((?:(?!\$\(|`)[^\n]){1,256}?)\2|(?!-)([^\s"'\\;&|<>()`]{1,256}))"""
)
_NO_PASSWORD = lazily(r"\$.*|[\d.]+(?::\d+)+")
_LONGEST_NAME, _LONGEST_COMMAND = 32, 300


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def may_hold_secret(data: bytes) -> bool:
    return _UNION.search(data) is not None


def secrets_in(text: str) -> Iterator[Secret]:
    """With offsets in characters. A mask counts as the secret that it stands for."""
    data, byte, character = text.encode(errors="surrogatepass"), 0, 0
    for kind, start, end in find_secrets(data, masks=True):
        before, inside = (
            len(part.decode(errors="surrogatepass")) for part in (data[byte:start], data[start:end])
        )
        byte, character = end, character + before + inside
        yield Secret(kind, character - inside, character)


def find_secrets(data: bytes, *, masks: bool = False) -> Iterator[Secret]:
    """The secrets in UTF-8 text, in order and without overlap."""
    position = 0
    while match := _UNION.search(data, position):
        position = match.end()
        kind = _KINDS[match.lastindex - 1]
        start, end = match.span(match.lastindex)
        if kind in ("name", "option", "flag"):
            name = data[max(0, end - _LONGEST_NAME) : end].decode("latin-1")
            if secret := (
                _password_after(data, position)
                if kind == "flag"
                else _value_after(name, data[end:position], data, position)
            ):
                position = secret.end
                yield secret
        elif kind in ("bearer", "url"):
            value = data[start:end].decode("latin-1")
            if _looks_random(value) if kind == "bearer" else not _PLACEHOLDER.fullmatch(value):
                yield Secret(kind_of(data[start:end]), start, end)
            elif value.startswith("[secret:"):
                position = start  # A masked password is found as any other mask.
        elif kind != "masked":
            yield Secret(kind, start, end)
        elif masks:
            yield Secret(data[start:end].split(b":")[1].decode("latin-1"), start, end)


def kind_of(secret: bytes) -> str:
    match = _UNION.fullmatch(secret)
    kind = _KINDS[match.lastindex - 1] if match else None
    return kind if kind and (kind in _FORMATS or kind == "private_key") else CREDENTIAL


@lru_cache(maxsize=1024)
def any_secret_name(names: tuple[str, ...]) -> bool:
    return any(_names_a_secret(name[-_LONGEST_NAME:].lower()) for name in names)


def _names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _CURSOR_NAME.search(name)


def secret_start(name: str, value: str) -> int | None:
    """Where the secret starts in a value that has this name, or None if it is no secret."""
    name = name[-_LONGEST_NAME:].lower()
    if not _names_a_secret(name):
        return None
    scheme = _SCHEME.match(value)
    start = scheme.end() if scheme else 0
    if _PLACEHOLDER.fullmatch(value, start):
        return None
    # These words also name a piece of text, a coin, an approval, a diploma and a biscuit.
    ambiguous = name.endswith(("token", "authorization", "credential", "credentials", "cookie"))
    if ambiguous and not (len(value) >= 12 and _looks_random(value[start:])):
        return None
    return start


def _value_after(name: str, separator: bytes, data: bytes, position: int) -> Secret | None:
    if quoted := _QUOTED.match(data, position):
        start, end = quoted.span(2)
    elif separator.isspace() and data.startswith(b"-", position):
        return None  # The next option.
    elif bare := _BARE.match(data, position):
        start, end = position, position + len(bare[0].rstrip(b".:"))
    else:
        return None
    value = data[start:end].decode("latin-1")
    offset = secret_start(name, value)
    if offset is None:
        return None
    # After `password: ` or `password = ` comes prose or code as often as a password.
    if not quoted and separator != b"=" and not _looks_random(value[offset:]):
        return None
    return Secret(kind_of(data[start + offset : end]), start + offset, end)


def _password_after(data: bytes, flag_end: int) -> Secret | None:
    program = _PROGRAM_OF_FLAG.search(data, max(0, flag_end - _LONGEST_COMMAND), flag_end)
    given = program and _FLAGS_VALUE.match(data, flag_end)
    if not (program and given) or (program["joined"] and given[1]):
        return None
    start, end = given.span(3 if given[2] else 4)
    if program["login"]:
        start = data.find(b":", start, end) + 1 or end
    value = data[start:end].decode("latin-1")
    if _NO_PASSWORD.fullmatch(value) or _PLACEHOLDER.fullmatch(value) or b"[secret:" in given[0]:
        return None
    return Secret(kind_of(data[start:end]), start, end)


def _looks_random(value: str) -> bool:
    """Whether it is neither a word, nor a name in code, nor a small number."""
    if len(value) < 6 or (" " in value and "=" not in value):
        return False
    inner_capitals = sum(map(str.isupper, value[1:])) >= 3 and not value.isupper()
    return inner_capitals or any(c.isdigit() or c in "!@#$%^*+=" for c in value[:-1])
