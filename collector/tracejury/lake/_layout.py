"""Where a row belongs: `TABLE/period=2026-01-31/bucket=3/NAME.parquet`."""

import re
import secrets
import time
import zlib
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tracejury.lake._files import Files, LakeError, lake_url
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import first_fault

REQUESTS_AT_ONCE = 8
_DESCRIPTION = "lake.json"
_PERIODS = {"day": ("%Y-%m-%d", timedelta(days=1)), "hour": ("%Y-%m-%dT%H", timedelta(hours=1))}
_FILE = re.compile(
    r"\w+/period=(\d{4}-\d\d-\d\d(?:T\d\d)?)/bucket=(\d+)/(\d{20}-[0-9a-f]+-\d+)\.parquet"
)


def is_undated(period: str) -> bool:
    """Times are made up from zero for runs that have none, so no `since` may leave these out."""
    return period.startswith("1970")


class Layout(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal["tracejury-lake"] = "tracejury-lake"
    format_version: Literal[1] = 1
    id: str = ""
    """Tells a collector that the lake at its address has been made anew."""
    period: Literal["day", "hour"] = "day"
    buckets: int = Field(default=8, ge=1, le=4096)

    @property
    def length(self) -> timedelta:
        return _PERIODS[self.period][1]

    def period_of(self, moment: datetime) -> str:
        """One with no zone is in UTC, as in the store."""
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:{_PERIODS[self.period][0]}}"

    def bucket_of(self, trace_id: str | None) -> int:
        return zlib.crc32((trace_id or "").encode()) % self.buckets


class Partition(NamedTuple):
    period: str
    bucket: int

    @property
    def start(self) -> datetime:
        return datetime.fromisoformat(self.period)

    def folder(self, table: str) -> str:
        return f"{table}/period={self.period}/bucket={self.bucket}"


class Batch(NamedTuple):
    """A file of spans or logs; or results, with a file of this name in each of their tables."""

    partition: Partition
    name: str
    modified: float = 0

    @property
    def size(self) -> int:
        """Of its rows in memory, which the size of a compressed file would not tell."""
        return int(self.name.rpartition("-")[2])

    def path(self, table: str) -> str:
        return f"{self.partition.folder(table)}/{self.name}.parquet"


def new_stem(after: Iterable[Batch] = ()) -> str:
    """It sorts after the files that it replaces, so a listing that misses those meets it."""
    moment = max([time.time_ns(), *(int(each.name[:20]) + 1 for each in after)])
    return f"{moment:020}-{secrets.token_hex(8)}"


@dataclass(frozen=True)
class Lake:
    files: Files
    layout: Layout

    @classmethod
    def open(cls, url: str, *, create: Layout | None = None) -> Self:
        return cls.among(Files(lake_url(url)), create)

    @classmethod
    def among(cls, files: Files, create: Layout | None = None) -> Self:
        if (described := files.read(_DESCRIPTION)) is None:
            if create is None:
                raise LakeError(
                    f"{files.url} is no lake, since it has no {_DESCRIPTION}; "
                    "if that is the right place, `tracejury lake create` makes one"
                )
            create = create.model_copy(update={"id": secrets.token_hex(8)})
            files.write(_DESCRIPTION, f"{create.model_dump_json(indent=2)}\n".encode())
            return cls(files, create)
        try:
            layout = Layout.model_validate_json(described.decode("utf-8-sig", "replace"))
        except ValidationError as error:
            newer = "; upgrade tracejury" * ("format_version" in error.errors()[0]["loc"])
            raise TracejuryError(
                f"{files.url}: {_DESCRIPTION}: {first_fault(error)}{newer}"
            ) from error
        # A default in its place could send rows to partitions where nobody looks for them.
        if lacking := sorted(Layout.model_fields.keys() - layout.model_fields_set):
            raise TracejuryError(f"{files.url}: {_DESCRIPTION} lacks {', '.join(lacking)}")
        return cls(files, layout)

    def confirm(self) -> None:
        """For a worker, to which a folder that it does not have would seem an empty lake."""
        if self.files.read(_DESCRIPTION) is None or self.among(self.files) != self:
            raise LakeError(
                f"a worker finds no lake at {self.files.url}, or another one: "
                "every machine must reach the same one there"
            )

    def periods(self, table: str) -> list[str]:
        return [each.rpartition("=")[2] for each in self.files.folders_in(table)]

    def batches(self, table: str, first_period: str = "", bucket: int | None = None) -> list[Batch]:
        """From that period on. The files of earlier ones are not even listed."""
        if not first_period and bucket is None:
            return self._batches_under([table])
        wanted = [each for each in self.periods(table) if each >= first_period or is_undated(each)]
        if bucket is None:
            return self._batches_under([f"{table}/period={each}" for each in wanted])
        return self.batches_in(table, [Partition(each, bucket) for each in wanted])

    def batches_in(self, table: str, partitions: Collection[Partition]) -> list[Batch]:
        return self._batches_under([each.folder(table) for each in sorted(partitions)])

    def _batches_under(self, folders: list[str]) -> list[Batch]:
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            entries = chain.from_iterable(threads.map(self.files.files_under, folders))
        found = ((_FILE.fullmatch(each.path), each.modified) for each in entries)
        return [Batch(Partition(it[1], int(it[2])), it[3], at) for it, at in found if it]
