"""Where a solver runs: in our folder, in an empty one, or in a container."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tracejury.readers._task import Task
from tracejury.trajectory import TracejuryError
from tracejury.workflows._trials._child import Ended, run_child
from tracejury.workflows._trials._command import Command
from tracejury.workflows._trials._excerpt import excerpt

_DOCKER_PATIENCE = 30.0


@dataclass(frozen=True, slots=True)
class Launch:
    arguments: Sequence[str]
    folder: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)
    not_started: tuple[int, ...] = ()
    """The exit codes by which a shell or docker says that it could not start the command."""


def check_sandbox(task: Task) -> None:
    """Refuses a task whose sandbox we cannot give it."""
    if task.sandbox != "docker":
        return
    if not task.sandbox_image:
        raise TracejuryError("the docker sandbox needs a sandbox_image")
    if not shutil.which("docker"):
        raise TracejuryError("the task asks for a docker sandbox, and docker is not installed")
    looked = _docker("image", "inspect", "--", task.sandbox_image)
    if looked.status:
        raise TracejuryError(
            f"the docker sandbox needs a running engine that holds the image {task.sandbox_image}: "
            f"{excerpt(looked.errors) or 'docker did not answer'}"
        )


@contextmanager
def sandboxed(command: Command, task: Task, variables: Sequence[str]) -> Iterator[Launch]:
    """`variables` are the names of those that a container is given."""
    by_shell = (126, 127) if command.in_shell else ()
    if task.sandbox == "none":
        yield Launch(command.here(), not_started=by_shell)
    elif task.sandbox == "local":
        with TemporaryDirectory(prefix="tracejury-", ignore_cleanup_errors=True) as folder:
            yield Launch(command.elsewhere(), Path(folder), {"PWD": folder}, by_shell)
    else:
        name = f"tracejury-{secrets.token_hex(8)}"
        options = ["--rm", "--interactive", "--init", "--pull=never", f"--name={name}"]
        options += [f"--env={variable}" for variable in variables]
        arguments = ["docker", "run", *options, "--", str(task.sandbox_image), *command.words]
        try:
            yield Launch(arguments, not_started=(125, 126, 127))
        finally:
            _docker("rm", "--force", name)  # It outlives a client that was killed.


def _docker(*arguments: str) -> Ended:
    return run_child(["docker", *arguments], b"", timeout=_DOCKER_PATIENCE)
