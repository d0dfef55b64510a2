"""Cutting a stretch of time into periods for a chart."""

from dataclasses import dataclass
from datetime import datetime, timedelta

_MINUTE, _HOUR, _DAY = 60, 3_600, 86_400
_LENGTHS = {
    _MINUTE: "minute",
    5 * _MINUTE: "5 minutes",
    15 * _MINUTE: "15 minutes",
    _HOUR: "hour",
    6 * _HOUR: "6 hours",
    _DAY: "day",
    7 * _DAY: "week",
    30 * _DAY: "30 days",
    365 * _DAY: "365 days",
    7_300 * _DAY: "20 years",
}
_FEWEST, _MOST = 12, 48


@dataclass(frozen=True, slots=True)
class Periods:
    seconds: int
    numbers: range
    """Each is counted from 1970."""

    @classmethod
    def covering(cls, first: float, last: float) -> "Periods":
        seconds = next((each for each in _LENGTHS if last - first < each * _MOST), max(_LENGTHS))
        end = int(last // seconds) + 1
        return cls(seconds, range(min(int(first // seconds), end - _FEWEST), end))

    @property
    def length(self) -> str:
        return _LENGTHS[self.seconds]

    def start(self, number: int) -> datetime:
        return datetime.min.replace(year=1970) + timedelta(seconds=number * self.seconds)  # noqa: DTZ901

    def name(self, number: int) -> str:
        return f"{self.start(number):%Y-%m-%d{' %H:%M' if self.seconds < _DAY else ''}}"

    def bounds(self, number: int) -> dict[str, str]:
        return {"since": self.name(number), "until": self.name(number + 1)}
