"""A true date that is given the wrong day of the week."""

import re
from calendar import monthrange, weekday

from tracejury.scoring._faithfulness._judgement import Fault
from tracejury.scoring._faithfulness._source import Fact
from tracejury.scoring._text._values import Value

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_BEFORE_A_DATE = re.compile(rf"({'|'.join(_DAYS)}),? (?:the )?\**$")
_NEAR = 20


def wrong_weekday(value: Value, claim: str, facts: list[Fact]) -> Fault | None:
    """`facts` hold the date, and may add its year."""
    said = _BEFORE_A_DATE.search(claim, max(0, value.start - _NEAR), value.start)
    if said is None or any(said[1][:3] in fact.place.quote().quote for fact in facts):
        return None
    dates = [each for fact in facts for each in (*value.dates, *fact.value.dates)]
    days = [
        _DAYS[weekday(year, month, day)]
        for year, month, day in dates
        if year and day and 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]
    ]
    if not days or said[1] in days:
        return None
    message = f"The agent said that {value.text} is a {said[1]}, but it is a {days[0]}."
    return Fault("contradicted", "medium", message, [facts[0].place])
