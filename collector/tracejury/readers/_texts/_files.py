"""Which files of a folder are read, and by what."""

import os
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from tracejury.readers._inputs import OnNote
from tracejury.readers._texts._html import html_text
from tracejury.readers._texts._notebook import notebook_sheets
from tracejury.readers._texts._sheet import Sheet
from tracejury.trajectory import TracejuryError

LARGEST_FILE = 50_000_000
MOST_CHARACTERS = 20_000_000
MOST_FILES = 10_000

_PROSE = ".md .markdown .mdx .txt .text .rst .adoc .tex .org .eml .log"
_DATA = ".json .jsonl .ndjson .yaml .yml .csv .tsv"
_CODE = """.py .pyi .js .jsx .mjs .ts .tsx .java .kt .scala .go .rs .c .h .cc .cpp .hpp .cs .rb .php
    .swift .sh .bash .ps1 .sql .r .jl .lua .pl .dart .ex .hs .vue .css .tf .hcl .proto .graphql
    .avsc .toml .ini .cfg .conf .properties .xml .gradle .diff .patch dockerfile makefile"""
_SPECIAL = ".html .htm .xhtml .ipynb .pdf .docx"
_KNOWN = {"readme", "changelog", *f"{_PROSE} {_DATA} {_CODE} {_SPECIAL}".split()}
_VENDORED = {"node_modules", "vendor", "venv", "site-packages", "__pycache__", "CVS"}
_CONVERT = dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX")
_CONVERT |= dict.fromkeys((".xls", ".xlsx", ".ods"), "CSV")
_CONVERT |= dict.fromkeys((".ppt", ".pptx", ".odp"), "PDF")


def read_texts(path: str | PathLike[str], note: OnNote) -> list[Sheet]:
    """The text of a file, or of a folder's files in the order of their names.

    `note` is told what was left unread. A file of a known kind that cannot be read raises
    TracejuryError, and so does a path with no text at all.
    """
    root, sheets, size = Path(path), list[Sheet](), 0
    try:
        for count, (file, name) in enumerate(_files(root, note), 1):
            found = [each for each in _read(file, name, note) if each.text.strip() or each.unseen]
            # An empty file of code, such as __init__.py, lacks nothing.
            if not found and _kind(file) not in _CODE.split():
                note(f"{file}: holds no text that can be read")
            sheets += found
            size += sum(len(each.text) + len(each.unseen) for each in found)
            if size > MOST_CHARACTERS or count > MOST_FILES:
                limits = f"{MOST_CHARACTERS:,} characters and {MOST_FILES:,} files"
                raise TracejuryError(f"{root}: too much text; the limits are {limits}")
    except OSError as error:
        raise TracejuryError(f"{error.filename or root}: {error.strerror}") from error
    if not sheets:
        raise TracejuryError(f"{root}: holds no text that can be read")
    return sheets


def _files(root: Path, note: OnNote) -> Iterator[tuple[Path, str]]:
    if not root.is_dir():
        if _kind(root) in _CONVERT:
            raise TracejuryError(f"{root}: {_unknown(root)}")
        yield root, root.name
        return
    inside = root.resolve()
    for folder, folders, names in os.walk(root, onerror=_raise):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in _VENDORED)
        linked = [each for each in folders if Path(folder, each).is_symlink()]
        # Word keeps a "~$" file beside each open document.
        for name in sorted(each for each in names + linked if not each.startswith((".", "~$"))):
            file = Path(folder, name)
            if file.is_symlink() and not _leads_to_a_shown_file(file, inside):
                note(f"{file}: skipped, since it is a link to no file of this folder")
            elif _kind(file) in _KNOWN and file.is_file():
                yield file, file.relative_to(root).as_posix()
            else:
                note(f"{file}: skipped, since {_unknown(file)}")


def _leads_to_a_shown_file(link: Path, folder: Path) -> bool:
    target = Path(os.path.realpath(link))
    if not (target.is_relative_to(folder) and target.is_file()):
        return False
    return not any(part.startswith(".") for part in target.relative_to(folder).parts)


def _raise(error: OSError) -> None:
    raise error


def _kind(file: Path) -> str:
    return (file.suffix or file.name).lower()


def _unknown(file: Path) -> str:
    better = _CONVERT.get(_kind(file))
    return "this kind of file is not read" + (f"; save it as {better}" if better else "")


def _read(file: Path, name: str, note: OnNote) -> list[Sheet]:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise TracejuryError(f"a file may be {LARGEST_FILE // 1_000_000} MB at most")
        if _kind(file) in (".pdf", ".docx"):
            return _read_document(file, name, note)
        with file.open(encoding="utf-8-sig") as opened:
            text = opened.read(LARGEST_FILE)  # A pipe has no size.
        if "\0" in text:
            raise UnicodeError
        return _sheets(_kind(file), name, text)
    except UnicodeError as error:
        raise TracejuryError(f"{file}: not UTF-8 text; save it as UTF-8") from error
    except TracejuryError as error:
        raise TracejuryError(f"{file}: {error}") from error


def _sheets(kind: str, name: str, text: str) -> list[Sheet]:
    if kind == ".ipynb":
        return notebook_sheets(name, text)
    if kind in (".html", ".htm", ".xhtml"):
        shown, unseen = html_text(text)
        return [Sheet(name, shown, unseen=unseen)]
    if kind in _CODE.split():
        return [Sheet(name, text, form="code", lined=True)]
    return [Sheet(name, text, form="data" if kind in _DATA.split() else "prose", lined=True)]


def _read_document(file: Path, name: str, note: OnNote) -> list[Sheet]:
    try:
        from tracejury.readers._texts._docx import docx_sheets
        from tracejury.readers._texts._pdf import pdf_sheets
    except ImportError as error:
        raise TracejuryError(
            "reading PDF and DOCX takes an extra: run pip install '.[documents]' "
            "in tracejury's source folder"
        ) from error
    if _kind(file) == ".pdf":
        return pdf_sheets(file, name, lambda text: note(f"{file}: {text}"))
    return docx_sheets(file, name)
