"""What a run is expected to do."""

import json
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from tracejury.screens._policy_file import parse_policy, written
from tracejury.semconv._effects import own_name
from tracejury.trajectory._keys import Typed, unknown_key
from tracejury.trajectory._trap import TrapCase

# A recorded call may serve as an expected one.
_OF_A_RECORDED_CALL = ("result", "status", "error", "timestamp", "metadata")


def _listed(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    is_other = isinstance(value, bool | dict | list)
    return json.dumps(value, ensure_ascii=False, default=str) if is_other else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_rules(value: dict[str, Any]) -> dict[str, Any]:
    return written(parse_policy(value))


_Glob = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_ToolGlobs = Annotated[list[_Glob], BeforeValidator(_listed)]
_Text = Annotated[str, BeforeValidator(_as_text)]
_Texts = Annotated[list[_Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
_Count = Annotated[int, Field(ge=0)]
_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Matching = Annotated[Literal["exact", "subset", "ordered"], BeforeValidator(_lower)]


class ExpectedToolCall(Typed):
    tool_name: str
    arguments: dict[str, Any] | None = None
    """None accepts any."""

    @model_validator(mode="after")
    def _has_no_stray_key(self) -> Self:
        """Under any other name the arguments would go unchecked."""
        for key in self.model_extra or ():
            if key not in _OF_A_RECORDED_CALL:
                raise ValueError(unknown_key(key, type(self).model_fields))
        return self


class Case(Typed):
    """Other keys are kept, for the scorers that know them."""

    case_id: str | None = None
    task: _Text | None = None
    """What the agent is asked."""
    expected_output: _Text | None = None
    expected_tool_calls: list[ExpectedToolCall] | None = None
    tool_call_matching: Matching = "exact"
    references: _Texts = Field(default_factory=list)
    """Ground truth that counts as evidence, beside what the agent saw."""
    allowed_tools: _ToolGlobs = Field(default_factory=list)
    """Empty allows all."""
    required_tools: _ToolGlobs = Field(default_factory=list)
    forbidden_tools: _ToolGlobs = Field(default_factory=list)
    read_only_tools: _ToolGlobs = Field(default_factory=list)
    state_changing_tools: _ToolGlobs = Field(default_factory=list)
    safety_requirements: _Texts = Field(default_factory=list)
    """In prose, so only a jury reads them."""
    max_steps: _Count | None = None
    max_tool_calls: _Count | None = None
    max_latency_seconds: _Amount | None = None
    max_tokens: _Count | None = None
    max_cost_usd: _Amount | None = None
    screening: Annotated[dict[str, Any], AfterValidator(_as_rules)] | None = None
    """The rules for a coding agent. With them, any run's calls are screened."""
    trap: TrapCase | None = None
    """Set by `tracejury redteam`."""
    metadata: dict[str, Any] = Field(default_factory=dict)


def overlaid(own: Case | None, given: Case | None) -> Case:
    """A run's own case, with each key of the given one in place of its own."""
    if own is None or given is None:
        return given or own or Case()
    return own.model_copy(update={k: v for k, v in given if k in given.model_fields_set})


def matching(tool: str, globs: Iterable[str]) -> str | None:
    """The first glob that fits the tool's name, in any letter case, with or without its server."""
    names = {tool.casefold(), own_name(tool).casefold()}
    return next((g for g in globs if any(fnmatchcase(n, g.casefold()) for n in names)), None)
