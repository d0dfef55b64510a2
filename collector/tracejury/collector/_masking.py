"""The key under which a store masks."""

import os
from dataclasses import replace
from pathlib import Path

from tracejury.redaction._masking import KEY_VARIABLE, Masking
from tracejury.store import Selection
from tracejury.trajectory import TracejuryError


def mask_key(db: Path) -> bytes:
    """TRACEJURY_MASK_KEY, or else the store's own key, which is made on first use."""
    if given := os.environ.get(KEY_VARIABLE):
        return given.encode(errors="surrogatepass")
    path = Path(f"{db.resolve()}.key")
    try:
        if not (path.exists() and path.read_bytes().strip()):
            # Two processes may both add a line, and both then read the first.
            with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(f"{os.urandom(32).hex()}\n".encode())
                file.flush()
                os.fsync(file.fileno())
        return path.read_bytes().strip().splitlines()[0]
    except OSError as error:
        raise TracejuryError(f"{path}: {error.strerror}") from error


def spellings(db: Path, selection: Selection) -> list[Selection]:
    """A conversation's id may be an address, which is then stored under its mask."""
    has_key = os.environ.get(KEY_VARIABLE) or Path(f"{db.resolve()}.key").exists()
    if not (selection.conversation_id and has_key):
        return [selection]
    masked = Masking(mask_key(db), True, True).value(selection.conversation_id, "")
    return list({selection, replace(selection, conversation_id=masked)})
