"""Suites: a file that lists tasks and recorded traces, or a folder of task files."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from tracejury.readers._case import parse_case, read_case
from tracejury.readers._inputs import OnError, OnNote
from tracejury.readers._settings import read_settings
from tracejury.readers._task import Task, parse_task, read_task
from tracejury.trajectory import Case, TracejuryError, Trajectory
from tracejury.trajectory._keys import Typed, first_fault, misspellings, unknown_key
from tracejury.trajectory._task import task_id_of

_TASK_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(slots=True)
class Entry:
    """A task to run, or else traces to read."""

    place: str
    task_id: str | None
    """None leaves each run to the task that its trace names."""
    case: Case | None = None
    task: Task | None = None
    traces: list[Path] = field(default_factory=list)
    is_named: bool = False


@dataclass(frozen=True, slots=True)
class Suite:
    entries: list[Entry]
    baseline: Path | None = None


class _SuiteFields(Typed):
    name: str | None = None
    description: Any = None
    baseline: str | None = None
    cases: list[Any] = Field(default_factory=list)


class _EntryFields(Typed):
    name: str | None = None
    trace: Annotated[list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v])] = (
        Field(default_factory=list)
    )
    case: Any = None
    task: Any = None


def task_entry(path: Path, note: OnNote, default_id: str | None = None) -> Entry:
    task = read_task(path, note)
    return Entry(str(path), task.given_id or default_id or path.stem, task.eval_case, task)


def read_suite(path: Path, on_error: OnError, note: OnNote) -> Suite:
    """A bad entry goes to `on_error`. A suite that cannot be read at all raises TracejuryError."""
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises where it may not look)
        suite, readers = Suite([]), list(_in_folder(path, note))
    else:
        fields = read_settings(path, _parse_suite)
        baseline = _beside(path, fields.baseline) if fields.baseline else None
        suite = Suite([], baseline)
        readers = [_reader(path, n, item, note) for n, item in enumerate(fields.cases, 1)]
    if not readers:
        raise TracejuryError(f"{path}: the suite has no cases, and no task files")
    for read in readers:
        try:
            suite.entries.append(read())
        except TracejuryError as error:
            on_error(error)
    _keep_tasks_apart(suite.entries, note)
    return suite


def _in_folder(folder: Path, note: OnNote) -> Iterator[Callable[[], Entry]]:
    def reader(name: Path) -> Callable[[], Entry]:
        return lambda: task_entry(folder / name, note, name.with_suffix("").as_posix())

    for name in sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
        is_hidden = any(part.startswith(".") for part in name.parts)
        if name.suffix.lower() in _TASK_SUFFIXES and not is_hidden:
            yield reader(name)


def _parse_suite(value: Any) -> _SuiteFields:
    if not isinstance(value, dict):
        raise TracejuryError("a suite must be an object, with a list of cases")
    fields = _SuiteFields.model_validate(value)
    if slips := misspellings(fields):
        raise TracejuryError(f"in the suite, {'; '.join(slips)}")
    return fields


def _reader(suite: Path, number: int, item: Any, note: OnNote) -> Callable[[], Entry]:
    place = f"{suite}, case {number}"

    def read() -> Entry:
        try:
            return _entry(suite, place, item, lambda said: note(f"{place}: {said}"))
        except ValidationError as error:
            raise TracejuryError(f"{place}: {first_fault(error)}") from error
        except TracejuryError as error:
            raise TracejuryError(f"{place}: {error}") from error

    return read


def _entry(suite: Path, place: str, item: Any, note: OnNote) -> Entry:
    if not isinstance(item, dict):
        raise TracejuryError("it must be an object, with a trace or a task")
    fields = _EntryFields.model_validate(item)
    if slips := misspellings(fields):
        raise TracejuryError("; ".join(slips))
    if not fields.trace and fields.task is None:
        strays = [unknown_key(key, ("trace", "task")) for key in fields.model_extra or ()]
        raise TracejuryError("; ".join(["it needs a trace or a task", *strays[:1]]))

    entry = Entry(place, None, is_named=bool(fields.name))
    if fields.task is not None and not fields.trace:
        if isinstance(fields.task, str):
            entry = task_entry(_beside(suite, fields.task), note)
        else:
            task = parse_task(fields.task, note)
            entry = Entry(place, task.given_id, task.eval_case, task)
    elif fields.task is not None:
        note("its task is not run, since it has a trace")
    entry.traces = [path for pattern in fields.trace for path in _matches(suite, pattern)]

    case_file = _beside(suite, fields.case) if isinstance(fields.case, str) else None
    if fields.case is not None:
        if entry.case:
            raise TracejuryError("it has a case, and its task has another")
        entry.case = read_case(case_file) if case_file else parse_case(fields.case)
    names = (fields.name, entry.task_id, entry.case.case_id if entry.case else None)
    entry.task_id = next(filter(None, names), case_file.stem if case_file else None)
    if entry.task and not entry.task_id:
        entry.task_id = task_id_of(Trajectory(run_id=""), Case(task=entry.task.prompt))
    entry.place, entry.is_named = place, bool(fields.name)
    return entry


def _beside(suite: Path, name: str) -> Path:
    if "\0" in name:
        raise TracejuryError(f"{name!r:.60} is not a path")
    return suite.parent / os.path.expanduser(name.strip())  # noqa: PTH111 (pathlib's may raise)


def _matches(suite: Path, pattern: str) -> list[Path]:
    if os.path.lexists(path := _beside(suite, pattern)) or glob.escape(pattern) == pattern:
        return [path]
    found = glob.glob(pattern.strip(), root_dir=suite.parent, recursive=True)  # noqa: PTH207
    if not found:
        raise TracejuryError(f"no file matches {pattern}")
    return [suite.parent / name for name in sorted(found)]


def _keep_tasks_apart(entries: list[Entry], note: OnNote) -> None:
    """Only unnamed recordings under one and the same case are trials of one task."""
    taken = {entry.task_id for entry in entries}
    firsts: dict[str, Entry] = {}
    repeats: Counter[str] = Counter()
    for entry in entries:
        if (name := entry.task_id) is None or (first := firsts.setdefault(name, entry)) is entry:
            continue
        if entry.case == first.case and not any(e.task or e.is_named for e in (entry, first)):
            continue
        while entry.task_id in taken:
            repeats[name] += 1
            entry.task_id = f"{name}#{repeats[name] + 1}"
        taken.add(entry.task_id)
        note(f"{entry.place}: an earlier task is named {name!r}, so this is {entry.task_id!r}")
