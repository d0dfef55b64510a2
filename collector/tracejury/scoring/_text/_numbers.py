"""Numbers as people write them: with any separators, or in English words."""

import re
from decimal import Decimal

DIGITS = r"""
    \d{1,3}(?:\.\d{3}){1,6},\d{1,2}(?!\d) | [1-9]\d{0,2}(?:\.\d{3}){2,6}(?![\d.]?\d)
  | (?<!\d[ ])[1-9]\d{0,2}(?:[ '’\u00a0\u202f]\d{3}){1,6}(?:[.,]\d{1,2})?(?![\w:/-]|[., ]\d)
  | \d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)(?:\.\d{1,40})?+
  | (?<!\w,)\d{1,9},\d{1,2}(?!\d|[,.:/-]\w)
  | (?>\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,40})(?:\.\d{1,40})?+
"""
_DECIMAL_COMMA = re.compile(r",\d\d?$|^0,")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_POWERS = {"thousand": 3, "million": 6, "billion": 9}
_WORDS = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_BELOW_100 = rf"""(?:(?:{"|".join(_TENS)})(?:[ -](?:{"|".join(_SMALL[1:10])})\b)?
    |{"|".join(reversed(_SMALL))})\b"""
_BELOW_1000 = rf"{_BELOW_100}(?:\ hundred(?:\ (?:and\ )?{_BELOW_100})?)?"
IN_WORDS = rf"""{_BELOW_1000}
    (?:\ (?:{"|".join(_POWERS)})(?:\ (?=\w+\ hundred){_BELOW_1000})?){{0,2}}"""


def read_digits(digits: str, *, is_money: bool) -> list[Decimal]:
    """What the figure can mean, the likeliest first: 1.234 is a thousand and more in German."""
    bare = re.sub(r"[^\d.,]", "", digits)
    if _DECIMAL_COMMA.search(bare):
        return [Decimal(bare.replace(".", "").replace(",", "."))]
    if _EITHER_WAY.fullmatch(bare):
        whole, fraction = Decimal(re.sub("[.,]", "", bare)), Decimal(bare.replace(",", "."))
        return [whole, fraction] if "," in bare or is_money else [fraction, whole]
    return [Decimal(bare.replace("." if bare.count(".") > 1 else ",", ""))]


def read_words(text: str) -> Decimal:
    total = group = 0
    # A match that ignores case takes these letters for "i" too.
    for word in re.findall(r"\w+", text.replace("İ", "i").replace("ı", "i").casefold()):
        if word in _POWERS:
            total, group = total + group * 10 ** _POWERS[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _WORDS.get(word, 0)
    return Decimal(total + group)
