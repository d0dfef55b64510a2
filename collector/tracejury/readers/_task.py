"""Task files: what a solver is asked, and the case that it is never shown."""

from collections.abc import Callable
from os import PathLike
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from tracejury.readers._case import parse_case
from tracejury.readers._settings import read_settings
from tracejury.trajectory import Case, TracejuryError
from tracejury.trajectory._keys import Typed, first_fault, letters, misspellings, unknown_key

_Sandbox = Annotated[
    Literal["none", "local", "docker"],
    BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value),
]
_NOT_OF_A_CASE = ("taskid", "tools", "sandbox", "sandboximage")


class Tool(Typed):
    name: str
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)


class Task(Typed):
    prompt: str
    task_id: str | None = None
    tools: list[Tool] = Field(default_factory=list)
    eval_case: Case | None = None
    max_steps: int | None = Field(default=None, ge=0)
    sandbox: _Sandbox = "none"
    sandbox_image: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @field_validator("prompt")
    @classmethod
    def _asks_something(cls, prompt: str) -> str:
        if not prompt.strip():
            raise ValueError("it is empty")
        return prompt

    def for_solver(self) -> dict[str, Any]:
        """Unknown keys stay behind too, since one may be a misplaced answer."""
        return self.model_dump(include=Task.model_fields.keys() - {"eval_case"})

    @property
    def given_id(self) -> str | None:
        return self.task_id or (self.eval_case.case_id if self.eval_case else None)


def read_task(path: str | PathLike[str], note: Callable[[str], None]) -> Task:
    """Raises TracejuryError, naming the file and the place."""
    return read_settings(path, lambda value: parse_task(value, lambda n: note(f"{path}: {n}")))


def parse_task(value: Any, note: Callable[[str], None]) -> Task:
    if not isinstance(value, dict):
        raise TracejuryError("a task must be an object, with keys such as prompt")
    keys = set(map(letters, value))
    fields = _of_a_bare_case(value) if "task" in keys and "prompt" not in keys else dict(value)
    for key in fields:
        if letters(key) == "evalcase" and fields[key] is not None:
            fields[key] = parse_case(fields[key])
    # With a stand-in, so that a misspelt `prompt` is pointed out and not just missed.
    has_prompt = "prompt" in map(letters, fields)
    try:
        task = Task.model_validate(fields if has_prompt else fields | {"prompt": "?"})
    except ValidationError as error:
        raise TracejuryError(f"in the task, {first_fault(error)}") from error
    if not has_prompt:
        task.model_fields_set.discard("prompt")
    if slips := [slip for typed in (task, *task.tools) for slip in misspellings(typed)]:
        raise TracejuryError(f"in the task, {'; '.join(slips)}")
    if not has_prompt:
        raise TracejuryError("a task needs a prompt, or else must be a case that has a task")
    _note_strays(task, note)
    return task


def _note_strays(task: Task, note: Callable[[str], None]) -> None:
    """An expectation under a key that we do not know would go unchecked."""
    of_a_case = {"case", *map(letters, Case.model_fields)} - {"task", "caseid"}
    in_the_case = (task.eval_case and task.eval_case.model_extra) or {}
    for key in in_the_case:
        note(f"in the case, {unknown_key(key, Case.model_fields)}")
    for key in (task.model_extra or {}).keys() - in_the_case.keys():
        if letters(key) in of_a_case or not task.eval_case:
            note(f"{key!r:.60} is not read here: what is expected goes under eval_case")


def _of_a_bare_case(value: dict[str, Any]) -> dict[str, Any]:
    own = {key: each for key, each in value.items() if letters(key) in _NOT_OF_A_CASE}
    case = parse_case({key: each for key, each in value.items() if key not in own})
    fields = {"prompt": case.task or "", "max_steps": case.max_steps}
    # Its unknown keys are shown to the task as well, for a misspelt `sandbox` among them.
    strays = {k: v for k, v in (case.model_extra or {}).items() if letters(k) != "evalcase"}
    if len(strays) < len(case.model_extra or ()):
        raise TracejuryError("a task with an eval_case has a prompt, not a task")
    return strays | own | fields | {"eval_case": case.model_dump(exclude_unset=True)}
