"""Writes cldr.json: what the Unicode CLDR calls months, weekdays, large numbers and units.

Reading them from Babel takes a second, so it is done ahead. Run `make cldr` to renew the file.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from babel import Locale
from babel.numbers import format_compact_decimal
from babel.units import format_unit

TARGET = Path(__file__).parents[1] / "collector/tracejury/scoring/_text/_languages"
_SOURCE = "Unicode CLDR, copyright Unicode, Inc., under https://www.unicode.org/license.txt"
_LOCALES = """es fr de de_AT pt pt_PT it nl ru uk pl cs ro hu el sv da nb fi tr ar ar_SY he fa hi bn
    ta zh zh_Hant ja ko th id"""
_UNITS = {
    "length": "millimeter centimeter meter kilometer mile",
    "mass": "milligram gram kilogram",
    "volume": "milliliter liter",
    "duration": "millisecond second minute hour day week month year",
}
_ENGLISH = "ago any bin fit gen jam led let lip mil out pro sec set stop tag time ton"
"""Words that must not be taken for a name in another language."""
_COUNTS = (1, 2, 5)
"""Between them, they take the plural forms of these languages."""


def rendered() -> str:
    tables: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for code in _LOCALES.split():
        for table, spelt, meaning in _names_in(Locale.parse(code)):
            name = " ".join(re.sub(r"^[\d\s]+|[\u200e\u200f]", "", spelt).split())
            name = name.replace("İ", "i").lower().rstrip(".").removeprefix("de ")
            is_word = name and not re.search(r"[\d(]", name) and name.count(" ") < 2
            if is_word and not (name.isascii() and (name in _ENGLISH.split() or len(name) < 3)):
                tables[table][meaning].add(name)
    joined = {
        table: {meaning: "|".join(sorted(names)) for meaning, names in sorted(entries.items())}
        for table, entries in tables.items()
    }
    return json.dumps({"source": _SOURCE, **joined}, ensure_ascii=False, indent=1) + "\n"


def _names_in(locale: Locale) -> Iterator[tuple[str, str, str]]:
    for context in ("format", "stand-alone"):
        for table, width in (("months", "wide"), ("short months", "abbreviated")):
            for number, name in locale.months[context][width].items():
                if not re.search(r"\d", name):
                    yield table, name, str(number)
    for number, name in locale.days["format"]["wide"].items():
        yield "weekdays", name, str(number)
    yield from _counted_in(locale)


def _counted_in(locale: Locale) -> Iterator[tuple[str, str, str]]:
    for count in _COUNTS:
        for power in range(3, 13):
            spelt = format_compact_decimal(count * 10**power, format_type="long", locale=locale)
            if re.match(rf"{count}\s?[^\W\d]", spelt):
                yield "scales", spelt, str(power)
        for dimension, units in _UNITS.items():
            for unit in units.split():
                spelt = format_unit(count, f"{dimension}-{unit}", "long", locale=locale)
                if spelt[0].isdigit():
                    yield "units", spelt, unit


if __name__ == "__main__":
    (TARGET / "cldr.json").write_text(rendered(), encoding="utf-8")
