"""The user's scorers: plain functions, given as they are or by where they lie."""

import asyncio
import inspect
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any

from tracejury.evaluator._usage import UsageError
from tracejury.scoring import Failed, Finding, NotApplicable, Scored
from tracejury.trajectory import Case, Trajectory

Function = Callable[..., Any]
Source = Function | str | PathLike[str]
Sources = Source | Iterable[Source] | Mapping[str, Source]


@dataclass(frozen=True, slots=True)
class OwnScorer:
    name: str
    source: Function | str
    """Text is `FILE.py:FUNCTION` or `MODULE:FUNCTION`, which another process can load again."""

    def __call__(self, run: Trajectory, case: Case) -> Scored | NotApplicable | Failed:
        function = _load(self.source) if isinstance(self.source, str) else self.source
        # Copies, since what it changes would reach the other scorers and the store.
        given = (run.model_copy(deep=True), case.model_copy(deep=True))
        with _printing_aside():
            returned = function(*given[: _arity(function)])
            if inspect.iscoroutine(returned):
                with ThreadPoolExecutor(1) as thread:  # This one may have a loop running.
                    returned = thread.submit(asyncio.run, returned).result()
        outcome = _outcome(returned)
        for finding in outcome.findings:
            _check(finding, run, case)
        return outcome


def _printing_aside() -> AbstractContextManager[object]:
    """What a scorer prints is no result of ours. The stream is shared: other threads leave it."""
    is_main = threading.current_thread() is threading.main_thread()
    return redirect_stdout(sys.stderr) if is_main else nullcontext()


def own_scorers(sources: Sources) -> list[OwnScorer]:
    """Loads each, so that a fault shows before any run."""
    if isinstance(sources, Mapping):
        return [_scorer(source, name) for name, source in sources.items()]
    if isinstance(sources, str | PathLike) or callable(sources):
        return [_scorer(sources)]
    return [_scorer(source) for source in sources]


def _scorer(source: Source, name: str | None = None) -> OwnScorer:
    if not callable(source):
        place, _, attribute = fspath(source).strip().rpartition(":")
        if not (place and attribute.isidentifier()):
            raise UsageError(f"name a scorer as FILE.py:FUNCTION or MODULE:FUNCTION, not {source}")
        place = str(Path(place).resolve()) if is_file(place) else place
        source, name = f"{place}:{attribute}", name or attribute
    name = name or getattr(source, "__name__", "")
    if not name.isidentifier():
        raise UsageError(f"{source!r} needs a name that is one word: give {{name: scorer}}")
    if not _arity(_load(source) if isinstance(source, str) else source):
        raise UsageError(f"the scorer {name} must be a function of (run) or (run, case)")
    return OwnScorer(name, source)


def is_file(place: str) -> bool:
    return place.lower().endswith(".py")


@cache
def _load(source: str) -> Any:
    place, _, attribute = source.rpartition(":")
    try:
        with _printing_aside():
            module = _run_file(place) if is_file(place) else pkgutil.resolve_name(place)
        return getattr(module, attribute)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"cannot load the scorer {source}: {cause}") from error


@cache
def _run_file(path: str) -> ModuleType:
    """As Python runs a script: it can import the files beside it."""
    spec = spec_from_file_location(f"_tracejury_scorers_{len(sys.modules)}", path)
    if spec is None or spec.loader is None:
        raise ImportError("not a Python file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    sys.path.append(str(Path(path).parent))
    spec.loader.exec_module(module)
    return module


def _arity(function: Function) -> int:
    """How many of (run, case) it takes; 0 if it can be called with neither form."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return 0
    # `lambda run, limit=3: ...` does not mean to be given the case.
    for count in (2, 1) if "case" in signature.parameters else (1, 2):
        try:
            signature.bind(*range(count))
        except TypeError:
            continue
        return count
    return 0


def _outcome(returned: object) -> Scored | NotApplicable | Failed:
    if returned is None:
        return NotApplicable("The scorer returned None.")
    if isinstance(returned, Real):
        returned = Scored(float(returned))
    if not isinstance(returned, Scored | NotApplicable | Failed):
        raise TypeError(f"it returned a {type(returned).__name__}, not a number, a bool or None")
    if isinstance(returned, Scored) and not 0 <= returned.score <= 1:
        raise ValueError(f"a score is from 0 to 1, not {returned.score}")
    return returned


def _check(finding: Finding, run: Trajectory, case: Case) -> None:
    if finding.step is not None and not 0 <= finding.step < len(run.steps):
        raise ValueError(f"{finding.rule} names step {finding.step}, which the run does not have")
    for evidence in finding.evidence:
        if not evidence.is_in(run, case):
            raise ValueError(f"{finding.rule} quotes text that is not where it says")
