"""Units of measure, so that 10 km in the evidence meets 6.2 miles in a claim."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tracejury.scoring._text._languages import UNITS
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import words


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str
    sizes: tuple[float, ...]
    """In the dimension's base unit. A gigabyte has two sizes in common use."""
    zero: float = 0


_SIZES = {
    "length": """mm millimeter millimetre=.001; cm centimeter centimetre=.01; m meter metre=1;
        km kilometer kilometre=1000; inch inche=.0254; ft foot feet=.3048; yd yard=.9144;
        mi mile=1609.344""",
    "mass": """mcg microgram=1e-6; mg milligram=.001; g gram=1; kg kilo kilogram=1000; tonne=1e6;
        oz ounce=28.349523; lb pound=453.59237; stone=6350.293""",
    "volume": """ml milliliter millilitre=1; l liter litre=1000; tsp teaspoon=4.929 5;
        tbsp tablespoon=14.787 15; cup=236.588 240 250; gal gallon=3785.412 4546.09""",
    "time": """ms millisecond milli=.001; s sec second=1; min minute=60; h hr hour=3600;
        day night=86400; week=604800; month=2592000 2629800; year=31536000 31557600""",
    "data": """byte=1; kb kilobyte=1e3 1024; mb megabyte=1e6 1048576; gb gigabyte=1e9 1073741824;
        tb terabyte=1e12 1099511627776; kib=1024; mib=1048576; gib=1073741824; tib=1099511627776""",
    "speed": "m/s mps=1; km/h kmh kph kmph=.277778; mph=.44704; knot kt=.514444",
    "energy": "wh=3600; kwh=3.6e6; mwh=3.6e9; kj=1000; kcal calorie=4184",
    "power": "w watt=1; kw kilowatt=1000; hp horsepower=745.7",
    "pressure": "hpa mbar=100; kpa=1000; bar=1e5; psi=6894.757; mmhg=133.322; inhg=3386.39",
}
_UNITS = {
    name: Unit(dimension, tuple(map(float, sizes.split())))
    for dimension, table in _SIZES.items()
    for names, sizes in (row.split("=") for row in table.split(";"))
    for name in names.split()
}
_CELSIUS, _FAHRENHEIT = Unit("heat", (1,), 273.15), Unit("heat", (5 / 9,), 459.67)
_UNITS |= {"c": _CELSIUS, "celsius": _CELSIUS, "f": _FAHRENHEIT, "fahrenheit": _FAHRENHEIT}
_UNITS["kelvin"] = Unit("heat", (1,))
_AFTER = re.compile(r"[\d.,]+\**[ -]?(?:°|degrees?)? ?((?:km?|m)/[hs]\b|[a-z]+)|[a-z]+[ -]([a-z]+)")
_NEAR = 40


def unit_named(name: str) -> Unit | None:
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))


def unit_after(value: Value, text: str) -> tuple[Unit, int] | None:
    """The unit that follows a number in a text, and where it ends."""
    if value.kind != "number":
        return None
    match = _AFTER.match(text[value.start : value.end + _NEAR].lower())
    unit = match and unit_named(match[1] or match[2])
    if match and unit:
        return unit, value.start + match.end()
    foreign = UNITS.after(text, value.end)
    return (_UNITS[foreign[0]], foreign[1]) if foreign else None


@lru_cache(maxsize=4096)
def units_of_field(key: str) -> tuple[Unit, ...]:
    """What a name such as `distance_km` says. A bare temperature may be on either scale."""
    named = words(key)
    if "per" in named:
        return ()
    first = [word for word in named[:1] if word not in ("min", "second")]
    if unit := next(filter(None, map(unit_named, named[-1:] + first)), None):
        return (unit,)
    if named[-1:] in (["ttl"], ["timeout"], ["uptime"]):
        return (_UNITS["second"],)
    return (_CELSIUS, _FAHRENHEIT) if {"temp", "temperature"} & set(named) else ()


def may_be_in(unit: Unit, known: tuple[Unit, ...]) -> bool:
    """False only if the figure is known to be in another unit of the same dimension."""
    rivals = [each for each in known if each.dimension == unit.dimension]
    return not rivals or any(set(each.sizes) & set(unit.sizes) for each in rivals)


def to_base(number: float, unit: Unit) -> list[float]:
    return [(number + unit.zero) * size for size in unit.sizes]


def from_base(base: float, unit: Unit) -> list[float]:
    return [base / size - unit.zero for size in unit.sizes]
