"""A crew of processes, in which a job that crashes or hangs costs nothing but itself."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import LifoQueue
from typing import Any

from tracejury.collector._crew import (
    REPORT_EVERY,
    Arguments,
    Crew,
    Done,
    Failure,
    NoWorkerError,
    Result,
)
from tracejury.collector._judge import Brief
from tracejury.collector._log import log
from tracejury.trajectory import TracejuryError

# A worker may be killed from outside, through no fault of the run that it holds.
_ATTEMPTS = 3
# Caches fill, and a scorer of the user's may leak.
_JOBS_IN_A_LIFE = 5_000
_SECONDS_TO_START = 120.0
_TIMEOUT, _TIMEOUT_WITH_MODELS = 60.0, 900.0


def make_crew(brief: Brief, workers: int, timeout: float | None) -> Crew:
    if not workers:
        return Crew(brief)
    has_models = brief.plan.llm or brief.plan.verifier != "rules"
    return Workers(brief, workers, timeout or (_TIMEOUT_WITH_MODELS if has_models else _TIMEOUT))


class Workers(Crew):
    """Each process is started when it is first needed."""

    def __init__(self, brief: Brief, count: int, timeout: float) -> None:
        super().__init__(brief)
        if any(callable(each.source) for each in brief.plan.scorers):
            raise TracejuryError("with workers, name each scorer as FILE.py:NAME or MODULE:NAME")
        self._workers = [_Worker(brief, timeout) for _ in range(count)]
        self._free: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._free.put(worker)
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="tracejury-worker")

    def do(
        self, job: Callable[..., Result], calls: Sequence[Arguments]
    ) -> Generator[Done[Result], None, None]:
        dropped = threading.Event()
        left = {
            self._threads.submit(self._call, job, arguments, dropped): index
            for index, arguments in enumerate(calls)
        }
        try:
            while left:
                done = wait(left, REPORT_EVERY).done
                for worker in self._workers:
                    worker.kill_if_busy_past(time.monotonic())
                yield [(left.pop(each), each.result()) for each in list(left) if each in done]
        finally:
            dropped.set()
            while wait(left, 0.05).not_done:
                for worker in self._workers:
                    worker.kill_if_busy_past(sys.float_info.max)

    def close(self) -> None:
        self._threads.shutdown()
        for worker in self._workers:
            worker.end()

    def _call(self, job: Callable[..., Any], arguments: Arguments, dropped: threading.Event) -> Any:
        worker = self._free.get()
        try:
            for attempts_left in reversed(range(_ATTEMPTS)):
                if dropped.is_set():
                    return None
                try:
                    return worker.call(job, arguments)
                except _LostError as error:
                    if dropped.is_set():
                        return None
                    self.lost += 1
                    log.warning("a scoring worker was lost: %s", error)
                    if not attempts_left and not error.had_started:
                        raise NoWorkerError(f"no worker can start: {error}") from error
                    if error.had_started and (error.was_late or not attempts_left):
                        return Failure(str(error))
        finally:
            self._free.put(worker)


class _LostError(Exception):
    had_started = True
    was_late = False


class _Worker:
    def __init__(self, brief: Brief, timeout: float) -> None:
        self._brief = brief
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline = math.inf
        self._jobs = 0

    def call(self, job: Callable[..., Any], arguments: Arguments) -> Any:
        self._jobs += 1
        if self._jobs % _JOBS_IN_A_LIFE == 0:
            self.end()
        if self._process is None:
            self._start()
        return self._ask((job, arguments), self._timeout)

    def kill_if_busy_past(self, moment: float) -> None:
        if (process := self._process) and self._deadline < moment:
            _kill(process)

    def end(self) -> int | None:
        """Gives the exit code."""
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            # One that is on its way out is left to give its own code.
            with suppress(subprocess.TimeoutExpired):
                process.wait(0 if self._deadline == math.inf else 0.5)
            _kill(process)
        return process.wait()

    def _start(self) -> None:
        # With our own path, so that it finds a scorer's module wherever we did.
        start = "import sys; sys.path = sys.argv[1:]; import tracejury.collector._worker as w"
        command = [sys.executable, "-c", f"{start}; w.main()", *map(str, sys.path)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        try:
            self._ask((self._brief, self._timeout), _SECONDS_TO_START)
        except _LostError as error:
            error.had_started = False
            raise

    def _ask(self, message: object, seconds: float) -> Any:
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        question = pickle.dumps(message)
        self._deadline = time.monotonic() + seconds
        try:
            process.stdin.write(question)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            was_late = time.monotonic() >= self._deadline
            code = self.end() or 0
            how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            lost = _LostError(
                f"scoring took over {seconds:g} s" if was_late else f"its worker {how}"
            )
            lost.was_late = was_late
            raise lost from error
        finally:
            self._deadline = math.inf


def _kill(worker: subprocess.Popen[bytes]) -> None:
    """With whatever a scorer has started, which may hold the worker's pipes open."""
    if sys.platform == "win32":
        worker.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)
