"""A folder or an S3 bucket. A file in it appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow as pa
from pyarrow import fs

from tracejury.trajectory import TracejuryError

_S3_OPTIONS = ("endpoint_override", "region")
_ATTEMPTS, _SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 3, 5, 30


class LakeError(TracejuryError):
    """The lake could not be read or written, though it may be later."""


class Entry(NamedTuple):
    path: str
    """From the lake's root."""
    modified: float


def lake_url(given: str) -> str:
    """One that means the same in any process."""
    text = given.strip()
    if not text:
        raise TracejuryError("the lake's address is empty")
    if "://" not in text:
        return os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111
    try:
        parts = urlsplit(text)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme == "file" and not parts.netloc:
        return str(fs.FileSystem.from_uri(parts._replace(scheme="file").geturl())[1])
    if parts.scheme != "s3" or not parts.netloc:
        raise TracejuryError("a lake is a folder, or s3://BUCKET/PREFIX")
    if "@" in unquote(text) or any(k not in _S3_OPTIONS for k, _ in parse_qsl(parts.query)):
        raise TracejuryError(
            f"a lake's address takes only {' and '.join(_S3_OPTIONS)}; "
            "give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    return parts._replace(path=parts.path.rstrip("/")).geturl()


@dataclass(frozen=True)
class Files:
    url: str

    def __getstate__(self) -> dict[str, Any]:
        """Another machine connects for itself, with its own keys."""
        return {"url": self.url}

    @property
    def is_local(self) -> bool:
        return not self.url.startswith("s3://")

    @cached_property
    def system(self) -> fs.FileSystem:
        if self.is_local:
            return fs.SubTreeFileSystem(self.url, fs.LocalFileSystem())
        parts = urlsplit(self.url)
        with self.errors():
            bucket = fs.S3FileSystem(
                **dict(parse_qsl(parts.query)),
                connect_timeout=_SECONDS_TO_CONNECT,
                request_timeout=_SECONDS_OF_SILENCE,
                retry_strategy=fs.AwsStandardS3RetryStrategy(_ATTEMPTS),
                allow_delayed_open=True,  # A small file is then one request.
            )
        return fs.SubTreeFileSystem(parts.netloc + parts.path, bucket)

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            cause = " ".join(str(error).split())
            raise LakeError(f"{self.url}: {cause:.400}") from error

    def folders_in(self, folder: str) -> list[str]:
        found = self._list(folder, recursive=False)
        return sorted(each.path for each in found if each.type == fs.FileType.Directory)

    def files_under(self, folder: str) -> list[Entry]:
        """In order of name. Hidden ones are still being written."""
        if self.is_local:
            with self.errors():
                found = list(_walk(self.url, folder))
        else:
            listed = self._list(folder, recursive=True)
            found = [Entry(each.path, each.mtime_ns / 1e9) for each in listed if each.is_file]
        return sorted(each for each in found if "/." not in each.path)

    def read(self, path: str) -> bytes | None:
        with (
            self.errors(),
            suppress(FileNotFoundError),
            self.system.open_input_stream(path) as file,
        ):
            return bytes(file.read())
        return None

    def write(self, path: str, content: bytes | pa.Buffer) -> None:
        """It is durable on return, since the collector may then forget what it holds."""
        with self.errors():
            if self.is_local:
                _write_durably(Path(self.url, path), content)
            else:
                with self.system.open_output_stream(path) as file:
                    file.write(content)

    def delete(self, path: str) -> None:
        with self.errors(), suppress(FileNotFoundError):
            self.system.delete_file(path)

    def _list(self, folder: str, *, recursive: bool) -> list[fs.FileInfo]:
        with self.errors():
            chosen = fs.FileSelector(folder, allow_not_found=True, recursive=recursive)
            return list(self.system.get_file_info(chosen))


def _walk(root: str, folder: str) -> Iterator[Entry]:
    """Arrow leaves out a file that goes while it lists, and no reader would look for its heir."""
    try:
        entries = list(os.scandir(Path(root, folder)))
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        if entry.is_dir():
            yield from _walk(root, f"{folder}/{entry.name}")
            continue
        modified = 0.0
        with suppress(FileNotFoundError):
            modified = entry.stat().st_mtime
        yield Entry(f"{folder}/{entry.name}", modified)


def _write_durably(path: Path, content: bytes | pa.Buffer) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=".", dir=path.parent)  # Only its owner can read it.
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
