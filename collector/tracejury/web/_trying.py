"""The report on files that a visitor drops in. Nothing is stored."""

import gzip
import re
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from os import sep
from pathlib import Path

from markupsafe import Markup
from starlette.datastructures import UploadFile
from starlette.responses import Response

from tracejury.collector._judge import Brief
from tracejury.evaluator._evaluate import carry_out
from tracejury.readers import read_runs
from tracejury.trajectory import TracejuryError
from tracejury.web._apart import done_apart
from tracejury.web._routes import LARGEST_UPLOAD
from tracejury.web._visit import Visit
from tracejury.writers._html._file import Contents, shown
from tracejury.writers._html._theme import theme
from tracejury.writers._html._view import PAGE

_MOST_RUNS, _MOST_STEPS, _MOST_PROBLEMS = 50, 5_000, 100


def drop_zone(visit: Visit, status: int = 200, problems: Sequence[str] = ()) -> Response:
    return visit.page("try.html", status, problems=problems, mebibytes=LARGEST_UPLOAD >> 20)


def try_files(visit: Visit) -> Response:
    uploads = [
        it for it in visit.form.getlist("files") if isinstance(it, UploadFile) and it.filename
    ]
    if not uploads:
        return drop_zone(visit, 400, ["Choose a file first."])
    with tempfile.TemporaryDirectory() as folder:
        paths = [_saved(each, Path(folder, str(n))) for n, each in enumerate(uploads)]
        try:
            report, problems = done_apart(report_on_files, paths)
        except TracejuryError as error:
            report, problems = None, [str(error)]
    if report is None:
        return drop_zone(visit, 422, problems)
    return visit.page("tried.html", files=uploads, report=report)


def report_on_files(brief: Brief, paths: list[Path]) -> tuple[Markup | None, list[str]]:
    """Its HTML, which has a limit as the runs have not; or why there is none."""
    if sum(map(_plain_size, paths)) > LARGEST_UPLOAD:
        raise TracejuryError(f"decompressed, that is over the limit of {LARGEST_UPLOAD >> 20} MiB")
    errors: list[TracejuryError] = []
    runs = read_runs(*paths, on_error=errors.append)
    contents = Contents([(carry_out(brief.plan, run), run) for run in islice(runs, _MOST_RUNS)])
    if next(runs, None):
        contents.problems = [
            f"Only the first {_MOST_RUNS} runs are scored; tracejury eval takes all."
        ]
    folders = re.compile("|".join(re.escape(f"{path.parent}{sep}") for path in paths))
    contents.problems += [folders.sub("", str(each)) for each in errors[:_MOST_PROBLEMS]]
    if not contents.runs:
        return None, contents.problems
    limits = replace(PAGE, steps=_MOST_STEPS // len(contents.runs))
    return Markup(theme().render("contents.html", **shown(contents, limits, None))), []


def _plain_size(path: Path) -> int:
    """Up to just past the limit. It is for the readers to say what is wrong with damaged data."""
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        return len(file.read(LARGEST_UPLOAD + 1))
    return path.stat().st_size


def _saved(upload: UploadFile, folder: Path) -> Path:
    """Alone in its folder, since a reader may look beside a file."""
    path = folder / (re.sub(r"[^\w.-]+", "_", upload.filename or "")[-60:].lstrip(".") or "file")
    folder.mkdir()
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
