"""Walks a document, and judges each of its sentences and rows."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._document._corpus import Corpus
from tracejury.scoring._faithfulness._document._figures import Figures
from tracejury.scoring._faithfulness._document._labels import label_terms
from tracejury.scoring._faithfulness._document._mentions import Mention, mentions
from tracejury.scoring._faithfulness._document._passages import (
    SETTINGS,
    Passage,
    corpus_passages,
    document_passages,
)
from tracejury.scoring._faithfulness._document._plans import Stance, reports_the_past, stance
from tracejury.scoring._faithfulness._document._words import judge_words
from tracejury.scoring._faithfulness._judgement import Judgement
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._faithfulness._tiers import Review
from tracejury.trajectory import Trajectory
from tracejury.trajectory._sheets import untitled

_BYLINE = re.compile(
    r"""(?i)\W*(?:(?:last\ )?(?:prepared|written|drafted|issued|revised|reviewed|updated|dated?)
      \b(?!\ [a-z]+\ [a-z]+\ [a-z])
      | (?:version|authors?|status|owner|copyright|page)\b\W*[:\d]|©)""",
    re.VERBOSE,
)
_OF_THE_CONTENTS = re.compile(r"\.{4} *\d+$")
_TITLE = re.compile(r"\s*# (.{1,120})")
_REMEMBERED = 200
_MOST_BESIDE = 12


def document_judgements(
    run: Trajectory, review: Review | None
) -> Iterator[tuple[int, Statement, Judgement]]:
    sources = [
        Source(step.content, "result", step=number, tool=step.name or "")
        for number, step in enumerate(run.steps)
        if step.kind == "retrieval"
    ]
    corpus = Corpus(each for source in sources for each in corpus_passages(source, source.tool))
    figures = Figures(corpus)
    seen = Seen(run)
    seen.index.sources, seen.has_consulted = sources, True
    titles: dict[str, str] = {}
    for number, step in enumerate(run.steps):
        name, start = untitled(step.content) if step.is_reply else ("", None)
        if start is not None:
            source = Source("\n" * start + step.content[start:], "result", step=number, tool=name)
            file = name.rpartition(", page ")[0]
            judged = list(_judged(source, titles.get(file, ""), corpus, figures))
            if file and (title := _TITLE.match(source.text)):
                titles.setdefault(file, title[1])
            if name.lower().endswith(SETTINGS):
                _drop_unsupported(judged)
            if review:
                review.amend([each for each in judged if not each[0].proposed], seen)
            yield from ((number, *each) for each in judged)


def _judged(
    source: Source, title: str, corpus: Corpus, figures: Figures
) -> Iterator[tuple[Statement, Judgement]]:
    earlier: deque[Mention] = deque(maxlen=_REMEMBERED)
    for passage in document_passages(source, title):
        if _OF_THE_CONTENTS.search(passage.text[-20:]):
            continue
        found, judgement = _claimed(passage), Judgement()
        is_byline = _BYLINE.match(passage.text) and not reports_the_past(passage.text)
        if is_byline:
            firm = (each for each in found if not each.is_soft)
            found = [replace(each, stance=max(each.stance, Stance.UNSURE)) for each in firm]
        for at, claim in enumerate(found):
            beside = [*found[max(0, at - _MOST_BESIDE) : at], *found[at + 1 : at + _MOST_BESIDE]]
            above = [each for each in earlier if _leads_up_to(each, claim)]
            faults = len(judgement.faults)
            figures.judge(claim, beside, above, judgement)
            judgement.faults[faults:] = [
                replace(each, places=[claim.place, *each.places])
                for each in judgement.faults[faults:]
            ]
            earlier.append(claim)
        planned = stance(passage.text, len(passage.text), passage.heading) is Stance.PLAN
        is_sentence = _is_a_sentence(passage) and not (planned or is_byline)
        if is_sentence and not judgement.faults:
            judge_words(passage.text, corpus, judgement)
            for fault in judgement.faults:
                fault.places.insert(0, passage.place())
        if found or is_sentence:
            text = source.text[passage.start : passage.end]
            proposed = planned or bool(passage.fields)
            yield Statement(text, passage.start, passage.end, [], [], [], proposed), judgement


def _claimed(passage: Passage) -> list[Mention]:
    """In a heading, or beside another figure, a year only says which period is meant."""
    found = mentions(passage)
    others = [each for each in found if each.quantity.family != "year"]
    return others if others or not (passage.fields or _is_a_sentence(passage)) else found


def _drop_unsupported(judged: list[tuple[Statement, Judgement]]) -> None:
    """A schema or a configuration lays its own figures down."""
    for _, judgement in judged:
        if any(each.rule == "unsupported" for each in judgement.faults):
            judgement.faults = [each for each in judgement.faults if each.rule != "unsupported"]
            judgement.suspect("A figure of it is not in the corpus.")


def _leads_up_to(other: Mention, claim: Mention) -> bool:
    """It is in the same column or row, or else under the same heading."""
    ours, theirs = claim.passage, other.passage
    if ours.table is None:
        return theirs.heading == ours.heading
    if re.search(r"(?i)total|sum", claim.key or ""):
        return theirs is ours
    return theirs.table is ours.table and other.key == claim.key


def _is_a_sentence(passage: Passage) -> bool:
    ending = passage.text.rstrip("*_\"”') ")[-1:]
    return not passage.fields and ending in ".!。" and len(label_terms(passage.text)) > 1
