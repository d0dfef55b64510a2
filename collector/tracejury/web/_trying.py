"""The report on files that a visitor drops in. Nothing is stored."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from os import sep
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.responses import Response

from tracejury.collector._crew import Failure
from tracejury.collector._judge import Brief
from tracejury.collector._workers import Workers
from tracejury.evaluator._evaluate import carry_out
from tracejury.readers import read_runs
from tracejury.web._routes import LARGEST_UPLOAD
from tracejury.web._visit import Visit
from tracejury.writers._html._file import Contents, shown
from tracejury.writers._html._view import Limits

_MOST_RUNS, _MOST_STEPS, _MOST_PROBLEMS = 50, 5_000, 100
_SECONDS = 60.0


def drop_zone(visit: Visit, status: int = 200, problems: Sequence[str] = ()) -> Response:
    return visit.page("try.html", status, problems=problems, mebibytes=LARGEST_UPLOAD >> 20)


def try_files(visit: Visit) -> Response:
    uploads = [
        it for it in visit.form.getlist("files") if isinstance(it, UploadFile) and it.filename
    ]
    if not uploads:
        return drop_zone(visit, 400, ["Choose a file first."])
    # In a process of its own, which can be ended, and which holds up no sender.
    with tempfile.TemporaryDirectory() as folder, closing(Workers(Brief(), 1, _SECONDS)) as crew:
        paths = [_saved(each, Path(folder, str(n))) for n, each in enumerate(uploads)]
        [contents] = [answer for done in crew.do(judge_files, [(paths,)]) for _, answer in done]
    if isinstance(contents, Failure):
        return drop_zone(visit, 422, [f"{contents.reason}. Try tracejury eval --format html."])
    own_path = re.compile(re.escape(f"{folder}{sep}") + rf"\d+{re.escape(sep)}")
    contents.problems = [own_path.sub("", each) for each in contents.problems]
    if not contents.runs:
        return drop_zone(visit, 422, contents.problems)
    limits = Limits(steps=_MOST_STEPS // len(contents.runs), entries=100, text=3_000)
    return visit.page("tried.html", files=uploads, **shown(contents, limits, None))


def judge_files(brief: Brief, paths: list[Path]) -> Contents:
    problems: list[str] = []
    runs = read_runs(*paths, on_error=lambda error: problems.append(str(error)))
    contents = Contents([(carry_out(brief.plan, run), run) for run in islice(runs, _MOST_RUNS)])
    if next(runs, None):
        problems.insert(
            0, f"Only the first {_MOST_RUNS} runs are scored; tracejury eval takes all."
        )
    contents.problems = problems[:_MOST_PROBLEMS]
    return contents


def _saved(upload: UploadFile, folder: Path) -> Path:
    """Alone in its folder, since a reader may look beside a file."""
    path = folder / (re.sub(r"[^\w.-]+", "_", upload.filename or "")[-60:].lstrip(".") or "file")
    folder.mkdir()
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
