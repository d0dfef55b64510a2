"""Work that ends in time, one way or another. The agents let a call run if its hook does not."""

import gc
import json
import os
import select
import time
from collections.abc import Callable
from typing import NoReturn

from tracejury.workflows._hook._options import HookError

OWN_SECONDS = 20
AGENT_SECONDS = 30
"""The timeout that the settings give to the agent."""


def read_to_end(descriptor: int, deadline: float, most: int) -> bytes:
    """It keeps one byte over `most` but reads on, as an agent may take a closed pipe for a pass."""
    data = bytearray()
    while (left := deadline - time.monotonic()) > 0 and select.select([descriptor], [], [], left)[
        0
    ]:
        if not (chunk := os.read(descriptor, 2**20)):
            return bytes(data)
        data += chunk[: most + 1 - len(data)]
    raise HookError("it ran out of time")


def supervised(work: Callable[[], tuple[str, str]], deadline: float) -> tuple[str, str]:
    """In a child process, which can be ended even inside C code, and may crash there."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        _work_and_exit(work, writing)
    os.close(writing)
    try:
        answer = read_to_end(reading, deadline, 2**20)
    except BaseException:
        import signal

        os.kill(child, signal.SIGKILL)
        raise
    finally:
        os.close(reading)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code:
        raise HookError(f"the check crashed, with status {code}")
    first, second = json.loads(answer)
    return first, second


def _work_and_exit(work: Callable[[], tuple[str, str]], descriptor: int) -> NoReturn:
    try:
        gc.disable()  # It is about to end, and collecting would only copy the parent's pages.
        with open(descriptor, "w") as pipe:
            pipe.write(json.dumps(work()))
        os._exit(0)
    finally:
        os._exit(1)


def described(error: BaseException) -> str:
    """The text of an unforeseen error may quote the call, so only its place is told."""
    if isinstance(error, HookError | ImportError):
        return " ".join(str(error).split())
    place, frame = "", error.__traceback__
    while frame:
        place = f"{frame.tb_frame.f_globals.get('__name__')}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return f"{type(error).__name__} in {place}"
