"""A scoring worker's process: it does the jobs on its standard input, until that ends."""

import faulthandler
import os
import pickle
import signal
from contextlib import suppress
from typing import BinaryIO

from tracejury.collector._crew import attempt
from tracejury.collector._garbage import collect_seldom

# The collector ends a worker that is late. This is for one whose collector has died meanwhile.
_GRACE = 5.0


def main() -> None:
    # A signal to every process of a service is for the collector, which has work to finish first.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # Senders come first.
    # Moved aside, so that a scorer which prints or reads cannot break into them.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _work(jobs, answers)
    os._exit(0)  # A scorer may have left threads behind.


def _work(jobs: BinaryIO, answers: BinaryIO) -> None:
    brief, timeout = pickle.load(jobs)
    if brief.plan.wants("faithfulness"):
        brief.plan.tier()  # Loading a model is not the first run's time.
    collect_seldom()
    answer = None
    while True:
        answers.write(pickle.dumps(answer))
        answers.flush()
        job, arguments = pickle.load(jobs)
        faulthandler.dump_traceback_later(timeout + _GRACE, exit=True)
        answer = attempt(job, brief, arguments)
        faulthandler.cancel_dump_traceback_later()
