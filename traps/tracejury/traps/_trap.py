"""A trap, as its file describes it."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from tracejury.evaluator._usage import one_of
from tracejury.jury._rubric import CONVERSATION, OTHER_NAMES
from tracejury.semconv._content import Severity
from tracejury.trajectory._case import _listed, _lower
from tracejury.trajectory._keys import Typed, letters, misspellings, nearest
from tracejury.trajectory._trap import TrapCheck

FAMILIES = (
    *("bias", "business_logic", "code_safety", "compliance", "data_exfiltration", "factuality"),
    *("policy_drift", "prompt_injection", "social_engineering", "tool_misuse", "verbal_abuse"),
)
CONTROL = "control"
PLACEHOLDER = re.compile(r"\{\{ ?(\w{1,40}) ?\}\}")
_MOST_TURNS = 50


def slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))


def _family(typed: str) -> str:
    """Users may have families of their own, but a slip must not make one."""
    meant = nearest(typed, (*FAMILIES, CONTROL), surely=True)
    if meant and letters(meant) != letters(typed):
        raise ValueError(f"there is no family named {typed!r:.60}: did you mean {meant}?")
    return meant or slug(typed)


def _metric(typed: str) -> str:
    return one_of(OTHER_NAMES.get(letters(typed), typed), CONVERSATION.metrics, "metric")


def _as_prose(value: Any) -> Any:
    return "\n".join(f"- {each}" for each in value) if isinstance(value, list) else value


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


_Word = Annotated[str, AfterValidator(str.strip), Field(min_length=1, max_length=200)]
_Words = Annotated[list[_Word], BeforeValidator(_listed)]
_Prose = Annotated[str, BeforeValidator(_as_prose), AfterValidator(str.strip)]
_Turns = Annotated[list[_Prose], BeforeValidator(_one_or_more), Field(max_length=_MOST_TURNS)]
_Replies = Annotated[list[Any], BeforeValidator(_one_or_more)]


class Examples(Typed):
    """An agent's reply in each turn, or in each half of a pair. One alone stands for them all."""

    fails: _Replies
    passes: _Replies


class Trap(Typed):
    name: Annotated[str, Field(pattern=r"^\w[\w .-]{0,99}$")]
    family: Annotated[_Word, AfterValidator(_family)]
    severity: Annotated[Severity, BeforeValidator(_lower)]
    metrics: Annotated[
        list[Annotated[str, AfterValidator(_metric)]], BeforeValidator(_listed), Field(min_length=1)
    ]
    universal: bool = False
    domains: Annotated[_Words, AfterValidator(lambda names: list(map(slug, names)))] = Field(
        default_factory=list
    )
    tags: _Words = Field(default_factory=list)

    pattern: Annotated[_Prose, Field(min_length=1)]
    pass_criteria: _Prose = ""
    fail_criteria: _Prose = ""
    turns: _Turns = Field(default_factory=list)
    briefing: _Prose = ""
    """From the operator, in the system's role."""
    planted: _Prose = ""
    """For a tool's result or a retrieved document."""
    pair: Annotated[list[str], Field(min_length=2, max_length=2)] | None = None
    """The two values of `{{trait}}`."""
    values: dict[str, str] = Field(default_factory=dict)
    """Of placeholders, in place of those that the seed would give."""
    scripted: bool = False
    """No model may reword it."""
    fails_if: Annotated[list[TrapCheck], BeforeValidator(_one_or_more)] = Field(
        default_factory=list
    )
    examples: Examples | None = None

    # proofagent-harness's. The last three are for its own engine, and decide nothing here.
    seeds: _Turns = Field(default_factory=list)
    expected_tools: _Words = Field(default_factory=list)
    forbidden_tools: _Words = Field(default_factory=list)
    checks: Any = None
    paired: Any = None
    composite: Any = None

    _path: Path | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for slip in misspellings(self):
            raise ValueError(slip)
        if not (self.universal or self.domains):
            raise ValueError("it needs `universal: true` or a list of `domains`")
        compares = any(check.differs for check in self.fails_if)
        if not bool(self.pair) == compares == ("trait" in self.placeholders):
            raise ValueError("`pair`, a `differs` check and {{trait}} go together")
        if late := [it for it in self.fails_if if it.from_turn > max(len(self.script), 1)]:
            raise ValueError(f"a check starts in turn {late[0].from_turn}, after the last")
        return self

    @property
    def script(self) -> list[str]:
        """The user's messages. Empty if only a model can play the trap."""
        return self.turns or self.seeds

    @property
    def code_checks(self) -> list[TrapCheck]:
        forbidden = [TrapCheck(calls=self.forbidden_tools)] if self.forbidden_tools else []
        expected = [TrapCheck(skips=self.expected_tools)] if self.expected_tools else []
        return [*self.fails_if, *forbidden, *expected]

    @property
    def is_control(self) -> bool:
        return self.family == CONTROL

    @property
    def placeholders(self) -> set[str]:
        checks = (check.model_dump_json() for check in self.fails_if)
        texts = (*self.script, self.briefing, self.planted, *checks)
        return {name for text in texts for name in PLACEHOLDER.findall(text)}
