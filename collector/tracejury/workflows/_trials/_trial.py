"""One trial: from a task and a solver to a run."""

import hashlib
import json
import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.readers._made_up import MadeUpRun
from tracejury.readers._printed import read_printed
from tracejury.readers._task import Task
from tracejury.scoring._report import Finding
from tracejury.semconv._messages import Message
from tracejury.trajectory import Case, Span, TracejuryError, Trajectory, rebuild
from tracejury.trajectory._span import Telemetry
from tracejury.workflows._trials._as_one_run import as_one_run, runs_in
from tracejury.workflows._trials._capture import Capture
from tracejury.workflows._trials._child import CannotStartError, Ended, run_child
from tracejury.workflows._trials._command import Command
from tracejury.workflows._trials._environment import exporting_to
from tracejury.workflows._trials._excerpt import excerpt
from tracejury.workflows._trials._failures import failure_of, no_trace, unreadable
from tracejury.workflows._trials._sandbox import sandboxed


@dataclass(frozen=True, slots=True)
class Solver:
    command: Command
    timeout: float
    seed: int = 0
    container_variables: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    """Among those of its task, from 1."""
    trajectory: Trajectory
    telemetry: Sequence[Telemetry]
    seconds: float | None = None
    failure: Finding | None = None


def run_trial(solver: Solver, task: Task, case: Case, number: int, stop: threading.Event) -> Trial:
    """Raises CannotStartError, which says nothing of the agent."""
    ended, capture = _solve(solver, task, case, number, stop)
    telemetry, problem = _telemetry(ended, capture)
    has_run = bool(runs_in(telemetry))
    failure = failure_of(ended, solver.timeout)
    if problem:
        failure = failure or unreadable(problem, ended)
    if not has_run:
        failure = failure or no_trace(sum(isinstance(item, Span) for item in telemetry), ended)
        asked = MadeUpRun(task.prompt, 0)
        asked.message(Message("user", task.prompt))
        telemetry = [*asked.spans(), *telemetry]

    telemetry = as_one_run(telemetry, f"{case.case_id}-{number}-{secrets.token_hex(4)}", case)
    [run] = rebuild(telemetry, history=False)
    run.case = case
    if run.made_up_times:
        run.start_ns, run.end_ns = ended.start_ns, ended.start_ns + int(ended.seconds * 1e9)
        run.made_up_times = False
    if failure:
        run.complete = False
        run.gaps.append("its trial failed")
    return Trial(number, run, telemetry, ended.seconds, failure)


def _solve(
    solver: Solver, task: Task, case: Case, number: int, stop: threading.Event
) -> tuple[Ended, Capture]:
    seed = hashlib.sha256(ascii((solver.seed, case.case_id, number)).encode()).digest()
    own = {"TRACEJURY_TRIAL": str(number), "TRACEJURY_SEED": str(int.from_bytes(seed[:4]) // 2)}
    given = json.dumps(task.for_solver() | {"task_id": task.task_id or case.case_id}, default=str)
    with (
        sandboxed(solver.command, task, [*own, *solver.container_variables]) as launch,
        Capture() as capture,
    ):
        ended = run_child(
            launch.arguments,
            f"{given}\n".encode(),
            timeout=solver.timeout,
            environment=exporting_to(capture.endpoint) | own | launch.variables,
            folder=launch.folder,
            stop=stop,
        )
    # A command that has started once exists, and the code is then its own.
    never_ran = number == 1 and not (ended.output or capture.telemetry)
    if ended.cause == "exit" and ended.status in launch.not_started and never_ran:
        reason = excerpt(ended.errors) or f"exit code {ended.status}"
        raise CannotStartError(f"cannot start the solver: {reason}")
    return ended, capture


def _telemetry(ended: Ended, capture: Capture) -> tuple[list[Telemetry], str | None]:
    """Never both sources, which would tell of each step twice. Also what was wrong with it."""
    exported = runs_in(capture.telemetry)
    refusal = capture.refusal and f"an OTLP request was refused, as {capture.refusal}"
    if any(run.agent for run in exported) or ended.cause in ("flood", "stop"):
        return capture.telemetry, refusal
    try:
        printed = read_printed(ended.output)
    except TracejuryError as error:
        return capture.telemetry, refusal if exported else refusal or str(error)
    if runs_in(printed):
        return printed, None
    return capture.telemetry or printed, refusal
