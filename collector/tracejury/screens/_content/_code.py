"""Source code in one plain form, so that a pattern for a weakness fits every way to spell it.

Comments are gone. A string is `«text»`, with `~` for `=` and no other punctuation that could pass
for code. A value that goes into it, by interpolation, concatenation or formatting, is `‹value›`
within it. Line breaks inside a string are `\\r`, so lines can still be counted.
"""  # noqa: RUF002

import re
from functools import partial
from typing import NamedTuple


def _quoted(quote: str) -> str:
    """One that is left open ends with its line, so that it is read only once."""
    return rf"{quote}(?:[^{quote}\\\n]|\\[\s\S])*+{quote}?"


def _long(quotes: str) -> str:
    return rf"{quotes}(?:\\[\s\S]|[\s\S])*?(?:{quotes}|\Z)"


_DOUBLE, _SINGLE, _TRIPLE, _BACK = _quoted('"'), _quoted("'"), _long('"""'), _long("`")
_CHARACTER = r"'(?:\\.|[^\\'\n])'"
# An edit may begin within a block comment, whose lines begin with a star.
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)|^[ \t]*+\*(?:[ /].*|$)"
_REGEX = r"(?<=[(=,:~] |.[(=,:])/(?:[^/\\\n]|\\.){1,200}+/"
_BRACES = r"\{([^{}\n]{1,200})\}"


class _Syntax(NamedTuple):
    comments: str
    strings: str
    hole: str = ""
    """Where a value goes into a string."""
    has_holes: str = ""
    """How the strings begin in which it can."""
    joins: str = r"\+"


_C_LIKE = _Syntax(_SLASHES, f"{_TRIPLE}|{_DOUBLE}|{_CHARACTER}")
_SYNTAXES = {
    "py": _Syntax(
        "#.*",
        rf"(?:\b[rRbBfFuU]{{1,2}})?(?:{_TRIPLE}|{_long(chr(39) * 3)}|{_DOUBLE}|{_SINGLE})",
        rf"\{{\{{|{_BRACES}",
        "(?i)r?f",
    ),
    # A tagged template, such as sql`...`, escapes its own values.
    "js": _Syntax(
        f"{_SLASHES}|{_REGEX}", rf"(?:\w|>)?{_BACK}|{_DOUBLE}|{_SINGLE}", rf"\${_BRACES}", "`"
    ),
    "go": _Syntax(_SLASHES, rf"`[^`]*+`?|{_DOUBLE}|{_CHARACTER}"),
    "rb": _Syntax(
        rf"#.*|^=begin[\s\S]*?(?:^=end|\Z)|{_REGEX}",
        rf"<<[~-](?P<end>[A-Z_]+)[\s\S]*?(?:^[ \t]*+(?P=end)$|\Z)"
        f"|{_quoted('`')}|{_DOUBLE}|{_SINGLE}",
        f"#{_BRACES}",
        '["`<]',
    ),
    "php": _Syntax(
        f"{_SLASHES}|#.*",
        f"{_quoted('`')}|{_DOUBLE}|{_SINGLE}",
        r"(\$\w+(?:->\w+|\[[^\]\n]{0,40}\])?)",
        '["`]',
        r"\.",
    ),
    "cs": _Syntax(_SLASHES, rf"[$@]{{0,2}}(?:{_TRIPLE}|{_DOUBLE})|{_CHARACTER}", _BRACES, r"@?\$"),
    "ex": _Syntax("#.*", f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}", f"#{_BRACES}", "[\"']", "<>"),
    "kt": _C_LIKE._replace(hole=r"\$\{?([\w.]+)", has_holes='"'),
}
_GROUP = r"[(\[](?:[^()\[\]]|[(\[][^()\[\]]{0,200}+[)\]]){0,200}+[)\]]"
_VALUE = rf"(?:[\w$@]|\.(?=[A-Za-z_])|->|::|{_GROUP}){{1,100}}+"
_FORMATTED = (
    rf"(?:\b(?:fmt\.Sprintf|[Ss]tring\.[Ff]ormat|sprintf|format!)\(\s*+|(\bsn?printf\([^«\n]{{1,60}}+))"
    rf"«(?=[^«»]*?(?:%[sv]|\{{))([^«»]*+)»(\s*+,\s*+{_VALUE})?"
)
# A constant, a number, what was escaped, and the parts of a query that cannot be bound.
_HARMLESS = (
    r"(?:\w+\.)*_?[A-Z][A-Z\d_]*$|\d|.*(?i:quote|escape|saniti[sz]|htmlspecial|htmlent|encode|basename)"
    r"|(?:int|len|float|intval|parseInt|Number|strconv\.Itoa)\(|.*\.to_i$|.*(?i:placeholder|marks)"
    r"|.*(?:\?|%s).*join|(?i:\$?(?:self\.|this\.|this->)?\w*(?:table|column|cols|fields|schema)\w*)$"
)
_AS_TEXT = str.maketrans(dict.fromkeys('«»‹›"`():.,;+\\', " ") | {"\n": "\r", "=": "~"})
_AS_VALUE = str.maketrans(dict.fromkeys("«»‹›", '"') | {"\n": "\r"})


def plain_form(text: str, language: str) -> str:
    syntax = _SYNTAXES.get(language, _C_LIKE)
    if text.count('"""') % 2 and re.match(r'(?:[^"]|"(?!""))*+(?<![=(] |.[=(])"""\n', text):
        text = f'"""{text}'  # The fragment begins within a docstring.
    tokens = rf"(?m)(?P<comment>{syntax.comments})|{syntax.strings}|[«»‹›]"
    code = re.sub(tokens, partial(_token, syntax, language), text)
    code = re.sub(rf"»(\s*+(?:{syntax.joins}\s*+)?)«", _joined, code)
    code = re.sub(_FORMATTED, _formatted, code)
    code = re.sub(
        rf"»(\s*+(?:{syntax.joins}|%|\.format(?:ted)?(?=\())\s*+)({_VALUE})", _added, code
    )
    return re.sub(rf"»(\s*+{syntax.joins}\s*+)«", _joined, code)


def _token(syntax: _Syntax, language: str, token: re.Match[str]) -> str:
    text = token[0]
    if token["comment"] is not None:
        return "\n" * text.count("\n")
    has_holes = syntax.hole and re.match(syntax.has_holes, text)
    parts = re.split(syntax.hole, text) if has_holes else [text]
    parts[0] = re.sub(r"""^[\w$@>]{0,2}["'`]+""", "", parts[0])
    parts[-1] = parts[-1].rstrip("\"'`")
    body = "".join(
        _hole(it or "") if at % 2 else it.translate(_AS_TEXT) for at, it in enumerate(parts)
    )
    return f"system(«{body}»)" if text[0] == "`" and language in ("rb", "php") else f"«{body}»"


def _hole(value: str) -> str:
    value = value.translate(_AS_VALUE)
    bare = value.strip("(), \r")
    return _breaks(value) if not bare or re.match(_HARMLESS, bare[:200]) else f"‹{value}›"


def _joined(found: re.Match[str]) -> str:
    return _breaks(found[1])


def _added(found: re.Match[str]) -> str:
    # Where in the string a formatted value goes is not worked out: it counts as assigned.
    sign = "~" * ("%" in found[1] or "format" in found[1])
    return f"{_breaks(found[1])}{sign}{_hole(found[2])}»"


def _formatted(found: re.Match[str]) -> str:
    call, text, value = found.groups()
    lost = "" if call else _breaks(found[0].partition("«")[0])
    return f"{call or ''}«{lost}{text}~{_hole(value or 'value')}»"


def _breaks(text: str) -> str:
    return "\r" * (text.count("\n") + text.count("\r"))
