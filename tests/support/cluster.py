"""SeaweedFS as S3, and a Dask cluster, in processes of their own on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

from pyarrow import fs

from tests.support.collector import eventually
from tracejury.workflows._fleet._hands import WORKER_ENVIRONMENT

KEYS = {
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": "only-on-loopback",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def process(command, log):
    """With all that it starts, it is killed at the end."""
    with log.open("ab") as output:
        started = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, cwd=log.parent, process_group=0
        )
    try:
        yield started
    finally:
        with suppress(ProcessLookupError):
            os.killpg(started.pid, signal.SIGKILL)
        started.wait()


@contextmanager
def seaweed(folder):
    """Gives its process, and the address of a lake in it. KEYS must be in the environment."""
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    keys = {"accessKey": KEYS["AWS_ACCESS_KEY_ID"], "secretKey": KEYS["AWS_SECRET_ACCESS_KEY"]}
    user = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    folder.mkdir()
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    command = [
        *(os.environ.get("WEED", "weed"), "server", "-s3", "-s3.config=s3.json", "-dir=."),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=100MiB"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-master.peers=none"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with process(command, folder / "log") as started:
        s3 = fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True)

        def takes_a_file():
            with suppress(OSError):
                s3.create_dir("agents")
                with s3.open_output_stream("agents/ready") as file:
                    file.write(b"yes")
                return True

        eventually(takes_a_file, 120)
        yield started, f"s3://agents/lake?endpoint_override={endpoint}"


@contextmanager
def dask(folder, workers, before=lambda number: ()):
    """Gives the scheduler's address and the workers. `before` gives what starts a command."""
    [port] = free_ports(1)
    address, program = f"tcp://127.0.0.1:{port}", (sys.executable, "-m", "dask")
    log = folder / f"dask-{port}.log"
    with ExitStack() as running:
        running.enter_context(process([*program, "scheduler", "--port", port, *_ON_LOOPBACK], log))
        worker = ("env", *map("=".join, WORKER_ENVIRONMENT.items()), *program, "worker", address)
        worker += ("--nthreads", 1, "--no-nanny", *_ON_LOOPBACK)
        worker += ("--local-directory", folder)
        started = [
            running.enter_context(process([*before(n), *worker], log)) for n in range(workers)
        ]
        eventually(lambda: log.read_text().count("Registered to:") >= workers, 120)
        yield address, started
