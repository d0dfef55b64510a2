"""Whoever does the tasks: a Dask cluster, or processes of this machine."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import contextmanager
from typing import Any, TypeVar

from tracejury.collector._crew import Failure
from tracejury.trajectory import TracejuryError

_Result = TypeVar("_Result")
_SECONDS_TO_CONNECT = 30
# Without these, the allocators keep what each job has freed. They are read as a process starts.
WORKER_ENVIRONMENT = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_TRIM_THRESHOLD_": "65536",
}


@contextmanager
def hands(dask: str | None, processes: int) -> Iterator[Executor]:
    if dask:
        with _cluster(dask) as executor:
            yield executor
        return
    local: Executor = ThreadPoolExecutor(1)
    if processes:
        os.environ.update(WORKER_ENVIRONMENT | os.environ)
        local = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _end_with_us)
    try:
        yield local
    finally:
        local.shutdown(cancel_futures=True)


def each_done(
    executor: Executor, task: Callable[..., _Result], calls: Sequence[tuple[Any, ...]]
) -> Iterator[tuple[int, _Result | Failure]]:
    """As they end, by index. Dask gives a lost worker's tasks to another."""
    try:
        futures = {executor.submit(task, *arguments): n for n, arguments in enumerate(calls)}
    except BrokenExecutor as error:
        raise TracejuryError(f"a worker process was lost: {error}") from error
    for future in as_completed(futures):
        try:
            yield futures[future], future.result()
        except Exception as error:
            said = str(error) if isinstance(error, TracejuryError) else repr(error)
            yield futures[future], Failure(f"{said:.600}")


def _end_with_us() -> None:
    """At once on Ctrl-C, and also if we are killed. What it was doing is done the next time."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def wait_for_our_end() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_our_end, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise TracejuryError("--dask needs the extra: pip install '.[dask]'") from None
    try:
        asyncio.run(_greet(address))
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, MemoryError) as error:
        cause = str(error) or "the port may be another service's"
        raise TracejuryError(f"no Dask scheduler answers at {address}: {cause}") from error
    with client:
        _warn_of_workers(client)
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that takes the connection and is not Dask's."""
    from distributed import Security
    from distributed.comm import connect

    security = Security().get_connection_args("client")
    async with asyncio.timeout(_SECONDS_TO_CONNECT + 1):
        (await connect(address, _SECONDS_TO_CONNECT, **security)).abort()


def _warn_of_workers(client: Any) -> None:
    log, name = logging.getLogger("tracejury.options"), next(iter(WORKER_ENVIRONMENT))
    if not client.nthreads():
        log.warning("the cluster has no workers yet")
    elif None in client.run(os.getenv, name, on_error="ignore").values():
        wanted = " ".join(map("=".join, WORKER_ENVIRONMENT.items()))
        log.warning("a worker's memory will grow with every job: start it with %s", wanted)
