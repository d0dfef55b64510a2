"""`tracejury session`: the report on a coding agent's work so far."""

from collections.abc import Iterator
from pathlib import Path

from tracejury.readers._inputs import Inputs
from tracejury.readers._sources import sources_of
from tracejury.readers._transcripts._finding import transcripts_of
from tracejury.readers._transcripts._recognise import KINDS, peek
from tracejury.scoring import Report
from tracejury.trajectory import Span, TracejuryError
from tracejury.workflows._coding._feeds import NO_TRANSCRIPT, Feed, Finished, Git, Growing
from tracejury.workflows._coding._inquiry import Inquiry
from tracejury.workflows._coding._options import Job


def session_reports(job: Job) -> Iterator[Report]:
    """One, unless the source is a file of traces that holds several runs."""
    source = job.source or _latest_transcript(job)
    if (feed := _of_file(job, str(source)) if source else _git_feed(job)) is None:
        yield from _of_traces(job, str(source))
        return
    inquiry = Inquiry(job)
    inquiry.take(feed, is_last=True)
    if (report := _concluded(inquiry)) is None:
        nothing = "holds no messages or tool calls" if source else "has no changes"
        raise TracejuryError(f"{source or job.folder} {nothing}, so there is nothing to screen")
    yield report


def _latest_transcript(job: Job) -> Path | None:
    found = {} if job.tool == "git" else transcripts_of(job.folder, job.tool)
    if latest := max(found, key=found.__getitem__, default=None):
        job.on_note(f"reading {latest}")
    return latest


def _git_feed(job: Job) -> Git:
    if job.tool == "git":
        return Git(job)
    try:
        feed = Git(job)
    except TracejuryError as error:
        raise TracejuryError(
            f"no transcript was found, and git cannot stand in: {error}"
        ) from error
    job.on_note(f"no transcript was found for {job.folder}, so its working tree is screened")
    return feed


def _of_file(job: Job, name: str) -> Feed | None:
    [source] = sources_of(name)
    try:
        found, rows = peek(source.documents())
    except OSError as error:
        raise TracejuryError(f"{source.name}: {error.strerror}") from error
    except TracejuryError as error:
        raise TracejuryError(f"{source.name}: {error}") from error
    if job.tool == "events" and found not in (None, KINDS["events"]):
        raise TracejuryError(f"{source.name} is a transcript, whose calls --tool events would miss")
    if job.tool == "events" and not found and source.path and source.path.suffix != ".gz":
        return Growing(job, source.path)  # Line by line, however few of its lines are JSON.
    if found:
        kind = KINDS.get(job.tool or "", found)
        return Finished(job, kind, source.name, source.path, (row for row, _ in rows))
    if not (source.path and source.path.is_file()):
        raise TracejuryError(f"{source.name}: {NO_TRANSCRIPT}")
    return None


def _of_traces(job: Job, name: str) -> Iterator[Report]:
    for batch in Inputs([name], job.on_problem, job.on_note).batches():
        spans = [each for each in batch.telemetry if isinstance(each, Span)]
        traces: dict[str, list[Span]] = {}
        for span in spans:
            traces.setdefault(span.trace_id, []).append(span)
        for run in batch.runs:
            folder = next(filter(None, (step.folder for step in run.steps)), job.folder)
            run.workspace = str(job.workspace or run.workspace or folder)
            run.coding_agent = run.coding_agent or "other"
            inquiry = Inquiry(job)
            inquiry.add(run, [span for each in run.trace_ids for span in traces.get(each, ())])
            yield from filter(None, [_concluded(inquiry)])


def _concluded(inquiry: Inquiry) -> Report | None:
    inquiry.consult()
    return inquiry.close()
