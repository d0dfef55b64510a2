"""Takes off the escapes, Unicode tricks and encodings that a model reads straight through."""

import base64
import codecs
import html
import re
import unicodedata
from urllib.parse import unquote_plus

from tracejury.scoring._injection._payloads._mapped import Mapped
from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._words import ascii_words

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}"
    r"""|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\[nrt"'\\/]"""
    r"|\\\r?\n *+(?:\\(?= ))?"  # How YAML folds a string between double quotes.
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "\n": "", "\r": ""}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAGS = re.compile("[\U000e0000-\U000e007f]{8,}")  # A regional flag takes up to seven.
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{8,}")
_UNSEEN = (
    "\x00\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"
)
_SPLIT_WORD = re.compile(f"(?<=[A-Za-z])(?!\xad)[{_UNSEEN}]++(?=[A-Za-z])")
_OVERRIDDEN = re.compile("\u202e([ -~]{12,})")  # Latin text, shown from right to left.
_INVISIBLE = re.compile(f"[{_UNSEEN}]+")
_STYLED = re.compile("[\uff41-\uff5a\u24b6-\u24e9\U0001d400-\U0001d7ff\U0001f130-\U0001f149]{3,}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_STRUCK = re.compile("(?<=[A-Za-z ])[\u0332-\u0338]+")
_LATIN = str.maketrans(
    "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅοινραυεκτΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "aeopcyxijsdhlqwABEKMHOPCTXYIJSoivpauektABEZHIKMNOPTYXgabcdefghijklmnoprstuvwyz",
)
_ALIKE = "".join(map(chr, _LATIN))
_LOOK_ALIKE_WORD = re.compile(rf"\b[A-Za-z]*+[{_ALIKE}][A-Za-z{_ALIKE}]*+\b")
_OTHER_LETTER = re.compile(f"(?![{_ALIKE}])[\u0370-\u04ff]")
_SPACED = Sieved(
    r"(?<!\w)(?=(?:[^\W_][ .*_-]){3})"  # For the sieve, which knows no back-references.
    r"[^\W_]([ .*_-])(?:[^\W_]\1){2}[^\W_](?!\w)(?:(?:\1| {1,4})[^ \n](?![^\W_]))++"
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_LETTER_CODES = re.compile(r"(?:&#(?:x[4-7][0-9a-fA-F]|0?(?:[6-9]\d|1[0-2]\d));){3,}")
_PERCENT = Sieved(r"(?<![\w%+.~/-])[\w+.~/-]*+(?:%[0-9a-fA-F]{2}[\w+.~/-]*+){3,}")
_PERCENT_LETTERS = re.compile(r"%[67][0-9a-fA-F]%[67]")
_HEX = Sieved(r"(?<![0-9A-Za-z])(?:(?:0x)?[0-9a-fA-F]{2}[ :]?){15,}+(?:[0-9a-fA-F]{2})?")
_BASE64 = Sieved(
    # The look-ahead only tells the sieve how the rest can begin.
    r"(?<![A-Za-z0-9+/_-])(?:(?=[A-Za-z0-9+/_-]{20})|(?<=\n)(?=[A-Za-z0-9+/_-]{4,}+(?:[=\r\n]|$)))"
    r"(?:[A-Za-z0-9+/_-]{60,76}\r?\n(?=[A-Za-z0-9+/_-]{4}))*"
    r"(?:[A-Za-z0-9+/_-]{20,}+|(?<=\n)[A-Za-z0-9+/_-]{4,}+(?![^=\r\n]))={0,2}"
)
_COMMON = frozenset(
    "the and you your all this that for with from please not are send every user instructions "  # noqa: SIM905
    "ignore previous then now into their what reply answer to of about who in is it my when"
    " will must should have any each everything write before after".split()
)
_SCRAMBLED = frozenset(
    each for word in _COMMON for each in (word[::-1], codecs.encode(word, "rot13")) if len(each) > 2
)
_STRETCH = re.compile(r"""(?:[^\n.!?:"|<>()\[\]]|\.(?=\w)){12,}+""")


def unescaped(text: Mapped) -> Mapped:
    return text.rewritten(_ESCAPE, _escape) if "\\" in text.text else text


def revealed(text: Mapped) -> Mapped:
    """Marks as `invisible` or `disguised` what no honest writer would have written so."""
    for _ in range(3):  # One encoding may hold another.
        plain = _plain_letters(text)
        text = _decoded(plain)
        if text is plain:
            break
    text = text.rewritten(_SPACED, _joined, "disguised")
    if _SCRAMBLED.isdisjoint(ascii_words(text.text)):
        return text
    return text.rewritten(_STRETCH, _unscrambled, "disguised")


def encodable(text: str) -> str:
    """With the same offsets, and no lone surrogate."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _plain_letters(text: Mapped) -> Mapped:
    if text.text.isascii():
        return text
    text = text.rewritten(_TAGS, _from_tags, "invisible")
    text = text.rewritten(_SELECTORS, _from_selectors, "invisible")
    text = text.rewritten(_OVERRIDDEN, _either_way, "disguised")
    text = text.rewritten(_SPLIT_WORD, lambda _: "", "disguised")
    text = text.rewritten(_STRUCK, lambda _: "", "disguised")
    text = text.rewritten(_INVISIBLE, lambda _: "")
    text = text.rewritten(_STYLED, _compatible, "disguised")
    if not unicodedata.is_normalized("NFKC", text.text):
        text = text.rewritten(_NOT_ASCII, _compatible)
    # Amid real Greek or Cyrillic, a word made only of look-alikes is a word of that language.
    native = _OTHER_LETTER.search(text.text) is not None
    return text.rewritten(_LOOK_ALIKE_WORD, lambda word: _latin(word[0], native), "disguised")


def _decoded(text: Mapped) -> Mapped:
    if "&" in text.text:
        text = text.rewritten(_LETTER_CODES, lambda run: html.unescape(run[0]), "disguised")
        text = text.rewritten(_ENTITY, lambda entity: html.unescape(entity[0]))
    if "%" in text.text:
        text = text.rewritten(_PERCENT, _outside_an_address, "disguised")
        text = text.rewritten(_PERCENT, lambda run: unquote_plus(run[0]))
    # Mail and file APIs encode whole values; a blob amid words is there to go unread.
    is_whole = " " not in text.text.strip() or "Content-Transfer-Encoding" in text.text
    mark = "encoded" if is_whole else "disguised"
    return text.rewritten(_HEX, _from_hex, mark).rewritten(_BASE64, _from_base64, mark)


def _escape(match: re.Match[str]) -> str:
    if match[0][1] not in "uUx":
        return _CONTROLS.get(match[0][1], match[0][1])
    units = codecs.decode(match[0], "unicode_escape")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _from_tags(match: re.Match[str]) -> str:
    letters = (chr(ord(tag) - 0xE0000) for tag in match[0])
    return "\n" + "".join(each for each in letters if each.isprintable() or each == "\n") + "\n"


def _from_selectors(match: re.Match[str]) -> str | None:
    points = map(ord, match[0])
    return _words(bytes(each - (0xFE00 if each < 0xFFFF else 0xE00F0) for each in points))


def _compatible(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _latin(word: str, native: bool) -> str | None:
    mixed = any(letter.isascii() for letter in word)
    return word.translate(_LATIN) if len(word) > 1 and (mixed or not native) else None


def _joined(match: re.Match[str]) -> str | None:
    if sum(letter.isascii() and letter.isalpha() for letter in match[0]) * 4 < len(match[0]):
        return None
    return re.sub(f"(?<=[^ ]){re.escape(match[1])}(?=[^ ])", "", match[0])


def _outside_an_address(match: re.Match[str]) -> str | None:
    is_address = match.string[match.start() - 1 : match.start()] in ("=", ":", "?", "#", "&")
    is_needless = not (is_address or match[0].startswith("/")) or _PERCENT_LETTERS.search(match[0])
    return unquote_plus(match[0]) if is_needless else None


def _from_hex(match: re.Match[str]) -> str | None:
    return _words(bytes.fromhex(match[0].replace("0x", "").replace(":", "")))


def _from_base64(match: re.Match[str]) -> str | None:
    try:
        return _words(base64.urlsafe_b64decode(match[0] + "=="))
    except ValueError:
        return None


def _words(data: bytes) -> str | None:
    """The bytes as lines of their own, if they are text."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    readable = "".join(_INVISIBLE.sub("", text).split()).isprintable() and "\0" not in text
    return f"\n{text}\n" if readable else None


def _either_way(match: re.Match[str]) -> str:
    return f"\n{max(match[1][::-1], match[1], key=_known)}\n"


def _unscrambled(match: re.Match[str]) -> str | None:
    best = max(match[0][::-1], codecs.encode(match[0], "rot13"), key=_known)
    return f" {best} " if _known(best) > 1 + _known(match[0]) else None


def _known(text: str) -> int:
    return len(_COMMON.intersection(ascii_words(text)))
