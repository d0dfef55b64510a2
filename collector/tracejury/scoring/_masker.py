"""Masking telemetry, and runs with their reports, before they are stored or shown."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import product, takewhile
from operator import eq
from typing import Any, TypeVar

import re2
from pydantic import BaseModel

from tracejury.redaction._masking import Masking
from tracejury.scoring._report import Claim, Evidence, Report, evidence_holders
from tracejury.trajectory import Span, Trajectory
from tracejury.trajectory._span import Origin, Telemetry

_Report = TypeVar("_Report", bound=Report)
_Record = TypeVar("_Record")
_IDS = frozenset({"trace_id", "span_id", "parent_id", "trace_ids", "root_span"})
_PROSE = frozenset(
    {"claim", "error", "fix", "match", "message", "notes", "quote", "reason", "reasons", "text"}
)
_FIXED_WORDS = frozenset({"kind", "outcome", "role", "rule", "severity", "status", "verdict"})
_TELLING_LENGTH = 6
"""A shorter value, or a shorter start of one, could be there by chance."""
_MOST_WORDS_CUT = 4


class Masker:
    """Picklable. It changes nothing that it is given, and masking twice is masking once."""

    def __init__(self, key: bytes, *, secrets: bool, personal: bool) -> None:
        self._masking = Masking(key, secrets, personal)
        self.kinds = {"secrets": secrets, "personal": personal}

    def text(self, text: str) -> str:
        return self._masking.text(text)

    def telemetry(self, items: Sequence[Telemetry]) -> list[Telemetry]:
        """An item with nothing to mask may be returned as it is."""
        origins: dict[int, Origin] = {}
        masked = []
        for item in items:
            if (origin := origins.get(id(item.origin))) is None:
                origin = origins[id(item.origin)] = self._origin(item.origin)
            if not self._is_plainly_clean(item):
                masked.append(_masked(item, self._masking.value, origin=origin))
            else:
                masked.append(item if origin is item.origin else replace(item, origin=origin))
        return masked

    def run(self, trajectory: Trajectory) -> Trajectory:
        return self.record(trajectory)

    def record(self, record: _Record) -> _Record:
        """Any dataclass or model."""
        masked: _Record = _masked(record, self._masking.value)
        return masked

    def report(self, report: _Report) -> _Report:
        """One that comes without its run. Its quotes are masked first, to be known elsewhere."""
        masking = _Recalling(self._masking.key, self._masking.secrets, self._masking.personal)
        masking.value([claim.text for claim in report.claims])
        for holder in evidence_holders(report):
            masking.value([each.quote for each in holder.evidence])
        masked: _Report = _masked(report, masking.in_report)
        return masked

    def result(
        self, trajectory: Trajectory, report: Report, *, repeats: bool = False
    ) -> tuple[Trajectory, Report]:
        """Quotes are found again in the masked run, so their offsets stay true.

        With `repeats`, a value that is masked in one place is masked wherever it is repeated.
        """
        masking = _Recalling(self._masking.key, self._masking.secrets, self._masking.personal)
        run = _masked(trajectory, masking.value)
        report = _masked(report, masking.in_report)
        if repeats and (again := masking.of_repeats()):
            run, report = _masked(run, again), _masked(report, again)
        for evidence in (each for holder in evidence_holders(report) for each in holder.evidence):
            _place_evidence(evidence, run)
        for claim in report.claims:
            _place_claim(claim, run)
        return run, report

    def _origin(self, origin: Origin) -> Origin:
        texts = (origin.scope_name, origin.scope_version)
        urls = (origin.resource_schema_url, origin.scope_schema_url)
        if self._masking.is_plainly_clean(texts + urls, origin.resource, origin.scope_attributes):
            return origin
        return self.record(origin)

    def _is_plainly_clean(self, item: Telemetry) -> bool:
        if not isinstance(item, Span):
            texts = [item.event_name, item.severity_text]
            return self._masking.is_plainly_clean(texts, item.attributes, {"": item.body})
        texts, values = [item.name, item.status_message, item.trace_state], [item.attributes]
        for event in item.events:
            texts.append(event.name)
            values.append(event.attributes)
        for link in item.links:
            texts.append(link.trace_state)
            values.append(link.attributes)
        return self._masking.is_plainly_clean(texts, *values)


def _masked(record: Any, mask: Callable[[Any, str], Any], **given: Any) -> Any:
    """A copy of a dataclass or model. It names no fields, so a new one cannot be forgotten."""
    is_model = isinstance(record, BaseModel)
    own = dict(record) if is_model else {f.name: getattr(record, f.name) for f in fields(record)}
    for name, value in own.items():
        if value and name not in given and name not in _IDS and not isinstance(value, int | float):
            given[name] = _field(value, name, mask)
            # A case tells the keys that were set from those left at their defaults.
            if isinstance(value, str) and given[name] == value:
                del given[name]
    return record.model_copy(update=given) if is_model else replace(record, **given)


def _field(value: Any, name: str, mask: Callable[[Any, str], Any]) -> Any:
    if _is_record(value):
        return _masked(value, mask)
    if isinstance(value, list) and _is_record(value[0]):
        return [_masked(each, mask) for each in value]
    if isinstance(value, dict) and _is_record(next(iter(value.values()))):
        return {mask(key, ""): _masked(each, mask) for key, each in value.items()}
    return mask(value, name)


def _is_record(value: Any) -> bool:
    return isinstance(value, BaseModel) or is_dataclass(value)


@dataclass(frozen=True)
class _Recalling(Masking):
    """A report repeats values cut short, or without the words that gave them away in the run."""

    _masks: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """Of each value masked so far, by how the value starts."""

    def mask(self, kind: str, value: str, *, personal: bool = False) -> str:
        mask = super().mask(kind, value, personal=personal)
        if len(value) >= _TELLING_LENGTH:
            self._masks.setdefault(value[:_TELLING_LENGTH], {})[value] = mask
        return mask

    def in_report(self, value: Any, name: str) -> Any:
        return self.value(self._recalled(value) if name in _PROSE and self._masks else value, name)

    def of_repeats(self) -> Callable[[Any, str], Any] | None:
        masks = {value: mask for alike in self._masks.values() for value, mask in alike.items()}
        # A mask is passed over, since a value may be a word in it.
        longest_first = sorted({*masks, *masks.values()}, key=len, reverse=True)
        known = re2.compile("|".join(map(re2.escape, longest_first))) if masks else None

        def again(value: Any, name: str) -> Any:
            if isinstance(value, list):
                return [again(each, name) for each in value]
            if isinstance(value, dict):
                return {key: again(each, name) for key, each in value.items()}
            if known and isinstance(value, str) and name not in _FIXED_WORDS:
                return known.sub(lambda found: masks.get(found[0], found[0]), value)
            return value

        return again if known else None

    def _recalled(self, text: Any) -> Any:
        if isinstance(text, list):
            return [self._recalled(each) for each in text]
        if isinstance(text, dict):
            return {key: self._recalled(each) for key, each in text.items()}
        pieces, position = [], 0
        for at in range(len(text)):
            alike = self._masks.get(text[at : at + _TELLING_LENGTH]) if at >= position else None
            for value in sorted(alike, key=len, reverse=True) if alike else ():
                end = at + sum(takewhile(bool, map(eq, value, text[at : at + len(value)])))
                if end in (at + len(value), len(text)) or text.startswith(("…", "..."), end):
                    pieces += [text[position:at], self._masks[value[:_TELLING_LENGTH]][value]]
                    position = end
                    break
        return "".join([*pieces, text[position:]])


def _place_evidence(evidence: Evidence, run: Trajectory) -> None:
    if evidence.step is not None:
        texts = [step.content for step in run.steps[evidence.step :][:1]]
    elif evidence.history_step is not None:
        texts = [step.content for step in run.history[evidence.history_step :][:1]]
    else:
        known = run.case is not None and evidence.reference is not None
        texts = run.case.references[evidence.reference :][:1] if run.case and known else []
    for text in texts:
        evidence.start, evidence.end = _place(evidence.quote, evidence.start, text)
        evidence.quote = text[evidence.start : evidence.end]


def _place_claim(claim: Claim, run: Trajectory) -> None:
    if claim.step is not None and claim.start is not None:
        for step in run.steps[claim.step :][:1]:
            claim.start, claim.end = _place(claim.text, claim.start, step.content)
            claim.text = step.content[claim.start : claim.end]


def _place(quote: str, near: int, text: str) -> tuple[int, int]:
    """Where the quote now is, less any words at its ends that were part of something masked."""
    if text.startswith(quote, near):
        return near, near + len(quote)
    words = re.split(r"(?<=[\s,:])", quote)
    for head, tail in sorted(product(range(_MOST_WORDS_CUT + 1), repeat=2), key=sum):
        rest = "".join(words[head : max(0, len(words) - tail)])
        places = [
            at for at in (text.rfind(rest, 0, near + len(rest)), text.find(rest, near)) if at >= 0
        ]
        if rest and places:
            start = min(places, key=lambda at: abs(at - near))
            return start, start + len(rest)
    return 0, 0
