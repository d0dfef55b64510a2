"""Keeping a server's process alive. It is forked before anything starts a thread."""

import gc
import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

from tracejury.collector._log import log

STOPS = (signal.SIGINT, signal.SIGTERM)
_LONGEST_PAUSE = 5.0
_STEADY_AFTER = 10.0


@dataclass(slots=True)
class Life:
    """One life of the server."""

    ports: dict[str, int] = field(default_factory=dict)
    """Where the first one listened. Empty if this is the first."""
    _report: int | None = None

    @property
    def is_supervised(self) -> bool:
        return self._report is not None

    def ready(self, ports: dict[str, int]) -> None:
        if self._report is not None:
            os.write(self._report, json.dumps(ports).encode())


def supervised() -> Life:
    """Returns in a child, and again in a new one whenever that dies. The caller only watches.

    The caller's process exits as a child does that was asked to stop, or that never got ready.
    """
    return _Supervisor().watch() if hasattr(os, "fork") else Life()


class _Supervisor:
    def __init__(self) -> None:
        self._child: int | None = None
        self._is_stopping = False

    def watch(self) -> Life:
        # Only we hold its other end, so a child sees it close however we die.
        lifeline, own_end = os.pipe()
        ports: dict[str, int] = {}
        pause = 0.0
        gc.freeze()  # Or each collection, and the one at exit, would copy the pages that we share.
        for number in STOPS:
            signal.signal(number, self._stop)
        while not self._is_stopping:
            reports, report = os.pipe()
            born = time.monotonic()
            # Held back until each side has its handlers.
            signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
            if not (child := os.fork()):
                os.close(own_end)
                os.close(reports)
                threading.Thread(target=_die_with, args=(lifeline,), daemon=True).start()
                return Life(ports, report)
            self._child = child
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
            os.close(report)
            ports = json.loads(os.read(reports, 1024) or b"{}") or ports
            os.close(reports)
            code = self._wait()
            if code == 0 or self._is_stopping or not ports:
                sys.exit(code if code >= 0 else 128 - code)
            how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            log.warning("the server %s; starting it again", how)
            is_flapping = time.monotonic() - born < _STEADY_AFTER
            pause = min(2 * pause + 0.1, _LONGEST_PAUSE) if is_flapping else 0
            time.sleep(pause)
        sys.exit(0)

    def _wait(self) -> int:
        """As a container's first process, we also inherit the workers of a server that died."""
        while (ended := os.wait())[0] != self._child:
            pass
        self._child = None
        return os.waitstatus_to_exitcode(ended[1])

    def _stop(self, *_: object) -> None:
        self._is_stopping = True
        for number in STOPS:
            signal.signal(number, signal.SIG_DFL)
        if self._child:
            with suppress(ProcessLookupError):
                os.kill(self._child, signal.SIGTERM)


def _die_with(lifeline: int) -> NoReturn:
    os.read(lifeline, 1)
    os._exit(1)
