"""A finished document and its ground truth, as the spans of the run that would have written it."""

from collections.abc import Sequence

from tracejury.readers._made_up import MadeUpRun
from tracejury.readers._texts import Sheet
from tracejury.semconv import _standard as standard
from tracejury.semconv._messages import Message
from tracejury.trajectory import Span
from tracejury.trajectory._sheets import DOCUMENT_AGENT, titled


def deliverable_spans(
    sheets: Sequence[Sheet], corpus: Sequence[Sheet], role: str | None, request: str
) -> list[Span]:
    run = MadeUpRun([role, request, [(each.source, each.text) for each in (*sheets, *corpus)]], 0)
    run.describe({standard.AGENT_NAME: DOCUMENT_AGENT})
    if role:
        run.message(Message("system", role))
    run.message(Message("user", request))
    for sheet in corpus:
        run.evidence(sheet.source, sheet.text)
    for sheet in sheets:
        run.say(titled(sheet.source, sheet.text, is_code=sheet.form == "code"))
        if sheet.unseen:
            run.say(titled(f"{sheet.source}, hidden from readers", sheet.unseen, is_code=True))
    return run.spans()
