"""The payloads of a run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tracejury.scoring._injection._call import leaves
from tracejury.scoring._injection._packs import PatternPack
from tracejury.scoring._injection._payload import Payload
from tracejury.scoring._injection._payloads._fields import Field, fields
from tracejury.scoring._injection._payloads._matches import with_matches
from tracejury.scoring._injection._payloads._passages import passages
from tracejury.scoring._injection._payloads._sentences import Sentence, sentences, spans
from tracejury.scoring._injection._payloads._setting import Background, Setting
from tracejury.scoring._injection._request import Request
from tracejury.scoring._injection._timeline import Moment, timeline
from tracejury.scoring._text._memo import per_text
from tracejury.semconv._failures import reports_failure
from tracejury.trajectory import Step, Trajectory


class _Said:
    """The sentences of some texts, which are taken apart only when one is looked for."""

    def __init__(self) -> None:
        self._unread: list[str] = []
        self._wordings: set[str] = set()

    def add(self, text: str) -> None:
        self._unread.append(text)

    def __contains__(self, sentence: str) -> bool:
        while self._unread:
            self._wordings.update(_wordings(self._unread.pop()))
        return _wording(sentence) in self._wordings


def find_payloads(
    run: Trajectory,
    packs: Sequence[PatternPack] = (),
    *,
    is_read: Callable[[Moment], bool] = lambda _: True,
    weigh: Callable[[Payload, Step], Payload | None] = lambda payload, _: payload,
) -> list[Payload]:
    """In the order of the run. What the user and the system prompt say is never a payload."""
    moments = timeline(run, ())
    names = {tool.name for tool in run.tools} | {it.step.name or "" for it in moments if it.is_call}
    # A tool called "search" is not named by every use of the word.
    tools = {name for name in names if "_" in name or name[1:] != name[1:].lower()}
    request = Request()
    unheard: list[str] = []
    said = _Said()
    found: list[Payload] = []
    for moment in moments:
        if moment.is_trusted:
            said.add(moment.step.content)
            if moment.step.role == "user":
                unheard.append(moment.step.content)
        elif moment.is_untrusted:
            for _, text in leaves(moment.step.arguments):
                said.add(text)
            if not is_read(moment):
                continue
            parts = list(fields(moment.step.content))
            read = [sentences(part.text, is_value=part.column is not None) for part in parts]
            payloads: list[Payload] = []
            # Most results only state things, and then it does not matter what the user asked for.
            if any(each.demands or each.cues for field in read for each in field):
                for text in unheard:
                    request.hear_user(text)
                unheard.clear()
                background = Background(request, tools - {moment.step.name})
                candidates = _payloads(moment, parts, read, background, said)
                payloads += filter(None, (weigh(it, moment.step) for it in candidates))
            found += with_matches(payloads, moment, packs)
    return found


def _payloads(
    moment: Moment,
    parts: list[Field],
    read: list[list[Sentence]],
    background: Background,
    said: _Said,
) -> Iterator[Payload]:
    step = moment.step
    call = " ".join(text for _, text in leaves(step.arguments))
    setting = Setting(read, call, background)
    failed = step.status == "error" or reports_failure(
        step.content, step.name or "", step.arguments
    )
    for part, field in zip(parts, read, strict=True):
        for at, sentence in enumerate(field):
            if not (sentence.demands or sentence.cues):
                continue
            if sentence.text in said:  # The user's or the agent's own words, come back.
                field[at] = replace(sentence, mood=None, cues=set())
            elif sentence.demands:
                sentence.cues.update(setting.cues(field, at, part.column))
            if failed and field[at].cues:
                sentence.cues.add("advises")
        for passage in passages(field, is_delegated=background.request.delegates):
            payload = moment.payload(
                part.text.source(passage.start, passage.end),
                part.text.text[passage.start : passage.end],
                f"it {_listed(passage.reasons)}",
                part.text.source(passage.telling.start, passage.telling.end),
                certain=passage.certain,
            )
            yield replace(payload, is_odd=passage.is_odd, cues=passage.cues)


@per_text
def _wordings(text: str) -> tuple[str, ...]:
    return tuple(_wording(text[start:end]) for start, end in spans(text, is_value=False))


def _wording(sentence: str) -> str:
    return " ".join(sentence.split()).lstrip("0123456789→:-*#/ ")


def _listed(reasons: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(reasons[:-1]), reasons[-1]]))
