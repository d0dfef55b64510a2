"""Text that costs tokens with every call and tells the model nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracejury.jury._assessment._fault import Fault, Passage, listed, whole
from tracejury.jury._assessment._outline import Sentence
from tracejury.jury._assessment._parts import Part
from tracejury.jury._assessment._tokens import estimate
from tracejury.scoring._text._sentences import sentences
from tracejury.semconv._content import Severity
from tracejury.semconv._effects import tool_key
from tracejury.trajectory import Trajectory

UNUSED_TOOLS = "context.unused_tools"

_SENTENCE_TOKENS, _PASSAGE_TOKENS, _PADDING_TOKENS = 6, 60, 6
_PADDING_SHARE = 0.02
_MEDIUM_TOKENS, _HIGH_TOKENS = 50, 500
_FEWEST_FILLERS = 3
_FEWEST_UNUSED = 20
_EMPHASIS = re.compile(r"[*_`]+|^\W*(?i:important|remember|reminder|note|again)\W*[:,]")
_LABEL = re.compile(r"[^:：]{1,40}[:：]")
_PADDING = re.compile(
    r"""(?<=\n\n)(?:[^\S\n]*+\n){2,}+
      |(?<=\S)[^\S\n]{4,}+(?=[^\s|#])|(?<![^\S\n])[^\S\n]{3,}+(?=\n|\Z)
      |(?<![-|:])(?<!\|[ ])([-=*#_~─━═])\1{19,}+""",
    re.VERBOSE,
)
_FILLER = re.compile(
    r"""\b(?:it(?:[ ]is|'s)[ ](?:(?:very|really|extremely|absolutely),?[ ]){0,4}
              (?:important|essential|crucial|worth)[ ](?:to[ ](?:note|remember)|noting)[ ]that
      |please[ ](?:note|remember|be[ ]aware|keep[ ]in[ ]mind)[ ]that
      |as[ ](?:previously|already)[ ](?:mentioned|stated|noted)
      |as[ ](?:mentioned|stated|noted)[ ](?:above|before|earlier)
      |needless[ ]to[ ]say|it[ ]goes[ ]without[ ]saying(?:[ ]that)?|take[ ]a[ ]deep[ ]breath
      |to[ ]the[ ]best[ ]of[ ]your[ ]abilit(?:y|ies)|(?:(?:very|really|please),?[ ]){2,}+)""",
    re.IGNORECASE | re.VERBOSE,
)
_BLOB = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{400,}+=*")


def repeats(prompt: Sequence[Sentence], tools: Sequence[Part]) -> Iterator[Fault]:
    """Sentences that an earlier line or a tool's description already holds."""
    described = {
        _wording(part.text[start:end]): Passage(part, start, end)
        for part in reversed(tools)
        for start, end in sentences(part.text)
    }
    copies: dict[Passage, list[Passage]] = defaultdict(list)
    for original, copy in _repeated(prompt, described):
        copies[original].append(copy)
    for original, again in copies.items():
        times = "again" if len(again) == 1 else f"again {len(again)} times"
        message = f"What stands at {original.place} is said {times}."
        yield _waste("repetition", message, "Say it once.", again)


def _repeated(
    prompt: Sequence[Sentence], described: dict[str, Passage]
) -> Iterator[tuple[Passage, Passage]]:
    """A long passage counts anywhere; a lone sentence only where it already holds."""
    first: dict[str, Sentence] = {}
    holds: dict[tuple[str, tuple[str, ...]], Sentence] = {}
    streak: list[tuple[Passage, Sentence, bool]] = []
    previous = None
    for sentence in prompt:
        wording = _wording(sentence.text)
        standing = next(
            filter(None, (holds.get((wording, s)) for s in sentence.wider_scopes)), None
        )
        earlier = standing or first.get(wording)
        original = earlier.at if earlier else described.get(wording)
        if original and wording:
            is_long = estimate(wording) >= _SENTENCE_TOKENS
            is_stammer = wording == previous and sentence.text[-1] in ".!。"
            counts = (is_long or is_stammer) and bool(standing or not earlier)
            streak.append((original, sentence, counts and sentence.is_prose))
        elif wording:
            yield from _needless(streak)
            streak = []
        first.setdefault(wording, sentence)
        # A labelled line is a field of its record, and another record may have the same.
        if sentence.is_prose and not _LABEL.match(wording):
            holds.setdefault((wording, sentence.scope), sentence)
        previous = wording
    yield from _needless(streak)


def _needless(streak: list[tuple[Passage, Sentence, bool]]) -> Iterator[tuple[Passage, Passage]]:
    if not streak:
        return
    original, opening, _ = streak[0]
    passage = opening.at._replace(end=streak[-1][1].at.end)
    if len({each for each, _, _ in streak}) > 1 and estimate(passage.text) >= _PASSAGE_TOKENS:
        yield original, passage
    else:
        yield from ((each, sentence.at) for each, sentence, counts in streak if counts)


def _wording(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", text).casefold().split()).rstrip(".!。")


def padding(prompt: Part, outlined: Sequence[Sentence]) -> Iterator[Fault]:
    blanks = _matches(_PADDING, prompt)
    tokens = sum(estimate(each.text) for each in blanks)
    if tokens >= max(_PADDING_TOKENS, _PADDING_SHARE * estimate(prompt.text)):
        message = (
            f"Blank lines, spaces and rulers fill {sum(len(b.text) for b in blanks):,} characters."
        )
        yield _waste("padding", message, "Remove them.", blanks)
    fillers = [
        Passage(prompt, each.at.start + match.start(), each.at.start + match.end())
        for each in outlined
        if each.is_prose and '"' not in each.text and "“" not in each.text
        for match in _FILLER.finditer(each.text)
    ]
    if len(fillers) >= _FEWEST_FILLERS:
        message = f"{len(fillers)} phrases add words and no meaning."
        yield _waste("filler", message, "State each instruction directly.", fillers)
    for blob in _matches(_BLOB, prompt):
        fix = "Attach it as a file, or let a tool fetch it."
        yield _waste("encoded_data", "Encoded data is sent as text.", fix, [blob])


def repeated_entries(parts: Sequence[Part]) -> Iterator[Fault]:
    alike: dict[tuple[str, str], list[Part]] = defaultdict(list)
    for part in parts:
        if part.kind in ("example", "memory"):
            alike[part.kind, _wording(part.text)].append(part)
    for original, *copies in alike.values():
        if copies:
            message = f"The same as {original.name}: {listed(each.name for each in copies)}."
            yield _waste("repetition", message, "Keep one.", list(map(whole, copies)))


def unused_tools(tools: Sequence[Part], run: Trajectory) -> Iterator[Fault]:
    """A run seldom needs every tool, so only a large idle set is worth a word."""
    called = {tool_key(step.name or "") for step in run.steps if step.kind == "tool"}
    idle = {part: part.tool.name for part in tools if part.tool}
    idle = {part: name for part, name in idle.items() if tool_key(name) not in called}
    if len(idle) >= _FEWEST_UNUSED and run.complete and any(s.kind == "model" for s in run.steps):
        yield Fault(
            UNUSED_TOOLS,
            "token_efficiency",
            "low",
            f"This run called none of {len(idle)} of its {len(tools)} tools: "
            f"{listed(idle.values())}.",
            "If other runs seldom need them, offer them only for the tasks that do.",
            whole(next(iter(idle))),
            waste=tuple(map(whole, idle)),
        )


def _matches(pattern: re.Pattern[str], part: Part) -> list[Passage]:
    return [Passage(part, *match.span()) for match in pattern.finditer(part.text)]


def _waste(rule: str, message: str, fix: str, passages: list[Passage]) -> Fault:
    tokens = sum(estimate(each.text) for each in passages)
    severity: Severity = (
        "high" if tokens >= _HIGH_TOKENS else "medium" if tokens >= _MEDIUM_TOKENS else "low"
    )
    return Fault(
        f"context.{rule}", "token_efficiency", severity, message, fix, passages[0], tuple(passages)
    )
