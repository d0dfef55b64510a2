"""Replacing the page, unless that would hide a break."""

from pathlib import Path

from scripts.api.breaks import breaks


def write(path: Path, listing: str) -> None:
    if not path.is_file():
        raise SystemExit(f"{path} is missing: restore it, since it holds what was promised.")
    if broken := breaks(path.read_text(encoding="utf-8"), listing):
        raise SystemExit("\n".join(["Not written, since this breaks the public API:", *broken]))
    path.write_text(listing, encoding="utf-8", newline="\n")
