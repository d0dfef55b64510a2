"""The note beside a store that says which collector holds it."""

import os
from dataclasses import dataclass
from pathlib import Path

import orjson

from tracejury.trajectory import TracejuryError


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    instance: str
    """Tells this collector from another that has taken its port after a crash."""
    token: str | None
    certificate: str | None = None
    """What it shows under TLS, which need not name the address that leads to it from here."""


def address_file(db: Path) -> Path:
    real = db.resolve()
    return real.with_name(f"{real.name}.collector")


def write_address(db: Path, address: Address) -> None:
    path = address_file(db)
    try:
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(orjson.dumps(address))
    except OSError as error:
        raise TracejuryError(f"{path}: {error.strerror}") from error


def read_address(db: Path) -> Address | None:
    try:
        note = orjson.loads(address_file(db).read_bytes())
        return Address(note["url"], note["instance"], note["token"], note.get("certificate"))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def remove_address(db: Path) -> None:
    address_file(db).unlink(missing_ok=True)
