"""The two servers, run through their commands, on loopback, each in a temporary folder."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

import httpx
import psutil

from benchmarks.collector.measuring import descendants
from tracejury.collector import connect

_PATIENCE = 300.0
_POLL = 0.02


class BenchmarkError(Exception):
    """A server did not do its work, so no figure for it would be true."""


class Server(ABC):
    """A new store, which lasts for the `with` block, and a command that serves it."""

    name: str
    url: str
    headers: dict[str, str]
    _settings: dict[str, str]

    def __init__(self, executable: Path) -> None:
        self._executable = executable.absolute()

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="collector-benchmark-")
        self._home = Path(self._folder.name)
        self._log = self._home / "log"
        self._store = self._home / "store"
        self._store.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    @contextmanager
    def running(self, *options: str) -> Iterator[None]:
        """Entered once the server is ready. What `stop` has not ended by the exit is killed."""
        # None of the user's settings, keys or proxies.
        environment = {
            "PATH": f"{self._executable.parent}{os.pathsep}{os.defpath}",
            "HOME": str(self._home),
            "DO_NOT_TRACK": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            **self._settings,
        }
        with self._log.open("wb") as log, httpx.Client(trust_env=False) as client:
            self.started_at = time.perf_counter()
            self._process = subprocess.Popen(
                [self._executable, *self._arguments(), *options],
                cwd=self._home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
            try:
                self._wait_until_ready(client)
                yield
            finally:
                self._kill()

    def stop(self) -> None:
        """Stop cleanly, and wait for every process."""
        self._ask_to_stop()
        others = [process for process in descendants() if process.pid != self._process.pid]
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_PATIENCE)
        if self._process.returncode is None or psutil.wait_procs(others, _PATIENCE)[1]:
            raise self._failure("did not stop")

    def bytes_on_disk(self) -> int:
        return sum(path.stat().st_size for path in self._store.rglob("*") if path.is_file())

    def check_stored(self, spans: int) -> None:
        """Call it after `stop`, so that counting is no part of the server's work."""
        if (stored := self._count_spans()) < spans:
            raise self._failure(f"stored {stored:,} spans of {spans:,}")

    def _wait_until_ready(self, client: httpx.Client) -> None:
        while self._process.poll() is None and time.perf_counter() < self.started_at + _PATIENCE:
            with suppress(httpx.TransportError):
                if (url := self._readiness_url()) and client.get(url).is_success:
                    return
            time.sleep(_POLL)
        raise self._failure("did not start")

    def _kill(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        while left := descendants():
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(left, 1)

    def _failure(self, what: str) -> BenchmarkError:
        log = self._log.read_text(errors="replace")[-2_000:]
        return BenchmarkError(f"{self.name} {what}. Its output ends:\n{log}")

    @abstractmethod
    def _arguments(self) -> list[str]: ...

    @abstractmethod
    def _readiness_url(self) -> str | None: ...

    @abstractmethod
    def _ask_to_stop(self) -> None: ...

    @abstractmethod
    def _count_spans(self) -> int: ...


class Tracejury(Server):
    name = "tracejury"

    def __init__(self) -> None:
        super().__init__(Path(sys.executable).with_name("tracejury"))
        self.headers = {}
        self._settings = {}

    def stop(self) -> None:
        super().stop()
        if self._process.returncode:
            raise self._failure(f"exited with {self._process.returncode}")

    def scored_runs(self) -> int:
        return self._count("SELECT count(score) FROM runs")

    def check_scored(self, runs: int) -> None:
        if (scored := self.scored_runs()) != runs:
            raise self._failure(f"scored {scored:,} runs of {runs:,}")

    def _arguments(self) -> list[str]:
        return ["serve", f"--db={self._store}/spans.duckdb", "--grpc-port=0", "--http-port=0"]

    def _readiness_url(self) -> str | None:
        printed = self._log.read_text(errors="replace")
        addresses = dict(re.findall(r"^OTLP/(gRPC|HTTP) +(\S+).*\n", printed, re.MULTILINE))
        if len(addresses) < 2:
            return None
        self.grpc_address, self.url = addresses["gRPC"], addresses["HTTP"]
        return f"{self.url}/readyz"

    def _ask_to_stop(self) -> None:
        self._process.terminate()

    def _count_spans(self) -> int:
        return self._count("SELECT count(DISTINCT (trace_id, span_id)) FROM spans")

    def _count(self, query: str) -> int:
        with connect(self._store / "spans.duckdb") as store:
            return int(store.sql(query)[0][0].as_py())


class MLflow(Server):
    """One worker and no job runners: with its defaults it starts later and spends more CPU."""

    name = "MLflow"

    def __init__(self, executable: Path) -> None:
        super().__init__(executable)
        self.headers = {"x-mlflow-experiment-id": "0"}
        self._settings = {
            "MLFLOW_DISABLE_TELEMETRY": "true",
            # Empty, it takes prices from its own copy of the catalogue and downloads none.
            "MLFLOW_MODEL_CATALOG_URI": "",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        }

    def _arguments(self) -> list[str]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        return [
            "server",
            f"--backend-store-uri=sqlite:///{self._store}/mlflow.db",
            f"--artifacts-destination={self._store}/artifacts",
            "--host=127.0.0.1",
            f"--port={port}",
            "--workers=1",
        ]

    def _readiness_url(self) -> str:
        return f"{self.url}/health"

    def _ask_to_stop(self) -> None:
        os.killpg(self._process.pid, signal.SIGTERM)

    def _count_spans(self) -> int:
        with closing(sqlite3.connect(self._store / "mlflow.db")) as store:
            return int(store.execute("SELECT count(*) FROM spans").fetchone()[0])
