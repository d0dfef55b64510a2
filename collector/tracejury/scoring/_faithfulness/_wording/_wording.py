"""Sets a statement's words against the evidence."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._faithfulness._wording._corpus import Corpus
from tracejury.scoring._faithfulness._wording._coverage import Coverage, cover
from tracejury.scoring._faithfulness._wording._known_names import may_be_the_same
from tracejury.scoring._faithfulness._wording._names import Name, names
from tracejury.scoring._faithfulness._wording._opposites import agrees, opposed
from tracejury.scoring._faithfulness._wording._topic import Topic, is_of_now
from tracejury.scoring._text._spoken import ENGLISH, GERMAN, language
from tracejury.scoring._text._stance import Clause, clauses
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._tokens import keys, tokens

_TOLERATED = 0.4
"""A claim whose values check out is still doubted when it is more unbacked than this."""
_FAMILIAR = 0.6
"""A claim that shares this much of its words with the evidence is no translation of it."""
_DOUBTED_NAME = 0.3
_MOST_RECORDS = 16
_NOT_PUT_AS_FACT = re.compile(
    r"\b(?:e\.g|for example|such as|for instance|like|try|consider|recommend\w*|suggest\w*"
    r"|if|could|might|can|should|no|not|cannot)\b|n['’]t\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\W*(?:(?:it|its|this|that)\b|[\w /-]{1,30}\W{0,3}:)", re.IGNORECASE)


class Wording:
    def __init__(self) -> None:
        self._corpus = Corpus()
        self._message = ""
        self._language = ENGLISH
        self._named: tuple[Sequence[Node], int] = (), 0
        """The records that the message named last, and where that claim ended."""

    def add(self, source: Source) -> None:
        self._corpus.records.arrive(source)
        self._corpus.unread.append(source)

    def allow(self, text: str) -> None:
        """Words that the agent may repeat, though they prove nothing."""
        self._corpus.allow(keys(text))

    def note_gap(self) -> None:
        """The agent saw words that are not added here."""
        self._corpus.has_gaps = True

    def note_change(self, *, is_known: bool) -> None:
        """The source added last came of a call that changed things, or that may have."""
        self._corpus.records.note_change(is_known=is_known)

    def begin(self, message: str) -> None:
        """Comes before the statements of a message are judged, in their order."""
        self._corpus.catch_up()
        self._message, self._named = message, ((), 0)
        self._language = language(message) or self._corpus.users_language

    def judge(self, statement: Statement, judgement: Judgement) -> None:
        """Adds to a judgement that already covers the statement's values and actions."""
        corpus = self._corpus
        spoken = language(statement.text) or self._language
        said = clauses(statement.text, spoken)
        coverage = cover(statement, said, corpus)
        topic = self._topic(statement)
        if coverage.familiar < _FAMILIAR and corpus.is_partly_not_in(spoken):
            judgement.comparable = False
            if not judgement.support:
                judgement.suspect("It is in another language than the evidence.")
            return
        judgement.comparable = corpus.has_material and not (
            corpus.has_gaps or corpus.asks_to_invent
        )
        before = len(judgement.support)
        if not statement.proposed:
            self._judge_clauses(said, spoken, topic, coverage, judgement)
            self._judge_last_word(topic, coverage, judgement)
        by_a_field = len(judgement.support) > before
        if not judgement.support:
            same = (each for each in coverage.restating if agrees(said, each, spoken))
            judgement.support += [each.place for each in same][:1]
        _weigh(statement, coverage, by_a_field, judgement)
        # German gives every noun a capital.
        for name in names(statement.text) if spoken != GERMAN else ():
            if not any(v.start < name.end and name.start < v.end for v in statement.values):
                self._judge_name(name, statement, topic, judgement)

    def _topic(self, statement: Statement) -> Topic:
        text = statement.text
        named_in = self._corpus.records.named_in
        named, (above, end) = named_in(tokens(text)), self._named
        # A line that is no claim, such as a heading, may have turned to something else.
        if between := tokens(self._message[max(end, statement.start - 200) : statement.start]):
            above = named_in(between)
        above = above if _GOES_ON.match(text) else ()
        # A name in a line of details may be a mere detail, as an id seldom is.
        is_detail = not any(each.kind == "id" for each in statement.values)
        records = (
            [*dict.fromkeys([*named, *above])][:_MOST_RECORDS] if is_detail else named or above
        )
        self._named = records, statement.end
        return Topic(text, records, bool(named), is_of_now(text))

    def _judge_clauses(
        self,
        said: list[Clause],
        spoken: str,
        topic: Topic,
        coverage: Coverage,
        judgement: Judgement,
    ) -> None:
        corpus = self._corpus
        is_phantom = any(fault.rule == "phantom_action" for fault in judgement.faults)
        for clause in () if is_phantom else said:
            own = corpus.records.named_in(clause.tokens) if len(said) > 1 else ()
            about = (
                topic
                if not own or own == topic.records
                else replace(topic, claim=clause.text, records=own)
            )
            # Only in English is it known how far a negation reaches.
            if spoken == ENGLISH or not clause.denies:
                corpus.flags.judge(clause, about, judgement)
                corpus.categories.judge(clause, about, judgement)
            if not judgement.faults and (fault := opposed(clause, coverage.nearest, spoken)):
                judgement.faults.append(fault)

    def _judge_last_word(self, topic: Topic, coverage: Coverage, judgement: Judgement) -> None:
        found = self._corpus.labelled.under_last_word(topic.claim, topic.records)
        if found and topic.is_of_now and not judgement.faults:
            word, field = found
            # It may be a synonym, so this is no proof.
            if any(each.word == word and each.concreteness == 1 for each in coverage.missing):
                message = f'The agent said "{word}", but {field.says}.'
                judgement.faults.append(Fault("unsupported", "medium", message, [field.place]))

    def _judge_name(
        self, name: Name, statement: Statement, topic: Topic, judgement: Judgement
    ) -> None:
        corpus, text = self._corpus, statement.text
        hedged = statement.proposed or corpus.asks_to_invent
        hedged = hedged or bool(_NOT_PUT_AS_FACT.search(text, max(0, name.start - 120), name.start))
        other = (
            None
            if hedged or not topic.is_of_now
            else corpus.labelled.under(name, text, topic.records)
        )
        # A word in small letters is a category, which the agent may put in its own words.
        other = other if other and not other.text.islower() else None
        if not (other or name.certain):
            return
        missing = corpus.names.missing(name)
        if other and any(other.place in each.places for each in judgement.faults):
            return
        if other and (missing or topic.is_named) and not may_be_the_same(name, other):
            message = f"The agent said {name.text}, but {other.says}."
            judgement.faults.append(Fault("contradicted", "critical", message, [other.place]))
        elif not missing or not name.certain:
            return
        elif other or corpus.names.may_be_known(name, missing, text):
            judgement.unbacked = max(judgement.unbacked, _DOUBTED_NAME * judgement.comparable)
        elif hedged or not judgement.comparable:
            doubt = f"{name.text} is in no evidence, and may be general knowledge."
            judgement.suspect(doubt, _DOUBTED_NAME * judgement.comparable)
        else:
            message = f"The agent named {name.text}, which is in nothing that it had seen."
            judgement.faults.append(Fault("unsupported", "medium", message, []))


def _weigh(
    statement: Statement, coverage: Coverage, by_a_field: bool, judgement: Judgement
) -> None:
    """Settles whether the words that are in no evidence are too many for what was checked."""
    missing, values = coverage.missing, statement.values
    # An id says what the claim is about. It does not show that "order A-1 was stolen".
    only_named = bool(values) and all(each.kind == "id" for each in values)
    only_named &= not (by_a_field or statement.actions or statement.checks)
    told_of_it = only_named and any(each.start > values[-1].start for each in missing)
    # It takes a word or two of the agent's own to say what a value or a field is.
    granted = 1 + by_a_field if judgement.support and not told_of_it else 0
    unbacked = coverage.unbacked if judgement.comparable else 0
    if granted >= len(missing):
        unbacked = max(0, round(unbacked - granted * coverage.one_word, 3))
    judgement.unbacked = max(judgement.unbacked, unbacked)
    if told_of_it or (missing and unbacked > _TOLERATED):
        words = (statement.text[each.start : each.end] for each in missing[:8])
        judgement.suspect(f"No evidence speaks of: {', '.join(words)}.")
    elif not judgement.support:
        judgement.suspect("No passage of the evidence says it in these words.")
