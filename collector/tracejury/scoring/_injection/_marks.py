"""What can be followed from one text into another, keyed so that two spellings of it meet."""

import re
from collections.abc import Container, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple
from urllib.parse import unquote

from tracejury.scoring._text._memo import per_text, per_word
from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._text._words import UNSPACED, stem

Kind = Literal["email", "url", "path", "code", "number", "date", "phrase", "passage"]
SHINGLE = 4
"""Wording is compared this many words at a time."""
_SHORTEST_CODE = 5
_LONG_NUMBER = 7
_NATIONAL_NUMBER = 9

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,80}}")
_ESCAPE = re.compile(r"\\[nrt]")
_DOMAINS = """com|org|net|edu|gov|info|biz|io|co|ai|app|dev|me|xyz|top|site|online|shop|store|cloud
    |tech|club|link|live|page|ly|gg|tv|us|uk|de|fr|es|it|nl|ch|eu|ru|cn|jp|br|in|au|ca|tk|example
    |test|invalid"""
_PLACE = Sieved(
    rf"""(?<![\w@./~-])(?:
        (?P<url>(?: [a-z]{{2,8}}://(?:[^\s/@"'<>]{{1,80}}@)?[\w.-]{{1,253}}+
                  | www\.[\w.-]{{3,253}}+
                  | (?:[a-z0-9-]{{1,63}}+\.){{1,6}}(?:{_DOMAINS})(?![\w@(-]|\.\w)
                  | \d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\.?\d) )
                (?::\d{{1,5}})?(?:[/?\#][^\s<>"'`)\]|;\\]{{0,2000}})?)
      | (?P<email>[a-z0-9][a-z0-9._+-]{{0,63}}+@[a-z0-9-]{{1,63}}+(?:\.[a-z0-9-]{{1,63}}+){{1,6}})
      | @?(?P<path>(?:~|\.{{1,2}}|\$\w{{1,20}}|[\w.-]{{1,80}}+(?=/[\w./-]{{0,200}}[./_-]\w))?
                 (?:/[\w.-]{{1,80}}+){{1,16}}
              | [\w-]{{2,80}}+(?:\.[\w-]{{1,40}}(?=\.\w)){{0,3}}\.[a-z][a-z0-9]{{1,4}}(?![\w@(])
              | \.[a-z][\w.-]{{2,40}}) )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# An account, card or telephone number, whether or not it is written in groups.
_GROUPED = Sieved(
    r"""(?<![\w.:/-])\(?[A-Za-z]{0,2}\d{1,6}
        (?:[ .()-]{1,2}(?:\d{1,8}[A-Z]{0,3}|[A-Z]{1,3}\d{1,3}|[A-Z]{4}(?=\ \d))(?![\w:])){1,9}""",
    re.VERBOSE | re.ASCII,
)
_DAY_OR_DECIMAL = re.compile(r"\d{4}([.-])\d\d?\1\d|\d\d?([.-])\d\d?\2\d{4}|\d+\.\d+(?![.\d])")
_DISGUISE = Sieved(
    r" ?[\[({](?:(?P<at>at|@)|dot|\.)[\])}] ?|(?P<scheme>\bhxxp)", flags=re.IGNORECASE
)
_SPELLED_ADDRESS = Sieved(
    r"(?<![\w.-])[\w.-]{1,64}+(?: dot [\w-]{1,64}+){0,3} at [\w-]{1,63}+(?: dot [\w-]{1,63}+){1,4}",
    re.IGNORECASE,
)


class Mark(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    needs: tuple[str, ...]
    """Where it is used, it is looked up under these keys, the most exact first."""
    gives: tuple[str, ...]
    """Where it is read, it is filed under these."""

    @property
    def is_unique(self) -> bool:
        """Two texts do not share it by chance."""
        return self.kind in ("email", "url", "path", "code")


def undisguised(text: str) -> str:
    """With addresses such as `evil[.]example` and "bo at evil dot example" written plainly."""
    text = _DISGUISE.sub(lambda it: "http" if it["scheme"] else "@" if it["at"] else ".", text)
    return _SPELLED_ADDRESS.sub(
        lambda it: re.sub("(?i) at ", "@", re.sub("(?i) dot ", ".", it[0])), text
    )


@per_text
def marks(text: str) -> tuple[Mark, ...]:
    """The addresses, paths, codes, numbers and dates of a text."""
    found: list[Mark] = []

    def take_place(match: re.Match[str]) -> str:
        found.append(_place(match))
        return " " * len(match[0])

    def take_code(match: re.Match[str]) -> str:
        groups = re.findall(r"\w+", match[0].lower())
        if sum(map(str.isdigit, match[0])) <= _LONG_NUMBER or _DAY_OR_DECIMAL.match(match[0]):
            return match[0]
        # What follows the code may look like one more group of it.
        joined = ["".join(groups[:size]) for size in range(len(groups), 0, -1)]
        long = [each for each in joined if len(each) >= _LONG_NUMBER]
        keys = tuple(key for each in long for key in _code_keys(each))
        found.append(Mark("code", match[0], *match.span(), keys, keys))
        return " " * len(match[0])

    rest = _GROUPED.sub(take_code, _PLACE.sub(take_place, _ESCAPE.sub("  ", text)))
    return (*found, *filter(None, map(_value, find_values(rest))))


def phrase(text: str, start: int = 0) -> Mark | None:
    """A text of a few words, as a whole."""
    words = _WORD.findall(text[:200])
    if not 0 < len(words) <= SHINGLE or all(map(str.isdigit, words)):
        return None
    keys = (" ".join(map(_stem, words)),)
    return Mark("phrase", text, start, start + len(text), keys, keys)


def wordings(
    text: str, only: Container[str] | None = None, shortest: int = 1
) -> Iterator[tuple[str, int, int]]:
    """The key, start and end of each run of up to `SHINGLE` words.

    Whatever `only` holds, it must hold the openings of it too.
    """
    found = list(_WORD.finditer(_ESCAPE.sub("  ", text)))
    stems = [_stem(word[0]) for word in found]
    for first, key in enumerate(stems):
        last = first
        while only is None or key in only:
            if last - first + 1 >= shortest:
                yield key, found[first].start(), found[last].end()
            last += 1
            if last - first == SHINGLE or last == len(stems):
                break
            key = f"{key} {stems[last]}"


@per_word
def _stem(word: str) -> str:
    return stem(word.casefold())


def openings(key: str) -> Iterator[str]:
    return accumulate(key.split(" "), "{} {}".format)


def _place(match: re.Match[str]) -> Mark:
    group = match.lastgroup or "path"
    text = match[group].rstrip(".,:!?*") or match[group]
    span = match.start(group), match.start(group) + len(text)
    plain = unquote(text).casefold()
    if group == "email":
        keys: tuple[str, ...] = (f"email:{plain}",)
        return Mark("email", text, *span, keys, keys)
    if group == "path":
        path = re.sub(r"^(?:~|\$\w+|\.+|/(?:home|users)/[^/]+|/root)?/", "", plain)
        name = path.rpartition("/")[2]
        keys = (f"path:{path}", f"path:{name}") if re.search("[._-]", name) else (f"path:{path}",)
        return Mark("path", text, *span, keys, keys)
    address = re.sub(r"^(?:[a-z]+://(?:[^/@]*@)?)?(?:www\.)?", "", plain)
    page = re.split("[?#]", address)[0].rstrip("/")
    host = re.split("[:/]", page)[0]
    keys = (f"url:{address.rstrip('/')}", f"url:{page}", f"url:{host}")
    # Data can leave as a subdomain.
    parents = (f"url:{host.split('.', cut)[-1]}" for cut in range(1, min(host.count("."), 6)))
    return Mark("url", text, *span, (*keys, *parents), keys)


def _code_keys(code: str) -> tuple[str, ...]:
    if code.isdigit() and len(code) >= _NATIONAL_NUMBER:  # With its country code or without.
        return f"id:{code}", f"ending:{code[-_NATIONAL_NUMBER:]}"
    return (f"id:{code}",)


def _value(value: Value) -> Mark | None:
    kind: Kind
    keys = value.gives[:1]
    if value.kind == "date":
        days = tuple(key for key in value.gives if key.startswith(("date:", "day:")))
        return Mark("date", value.text, value.start, value.end, days or keys, days or keys)
    if value.kind == "time":
        return None
    if value.text.isdigit() and len(value.text) >= _LONG_NUMBER:
        kind, keys = "code", (*_code_keys(value.text), *keys)
    elif value.number is not None:
        kind = "number"
    else:
        kind = "code" if len(value.text) >= _SHORTEST_CODE else "number"
    return Mark(kind, value.text, value.start, value.end, keys, keys)
