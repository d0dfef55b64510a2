"""All that the agent has seen, indexed by its words. A source is read when a claim needs it."""

import re
from collections import Counter

from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._faithfulness._wording._categories import Categories
from tracejury.scoring._faithfulness._wording._fields import Records
from tracejury.scoring._faithfulness._wording._flags import Flags, state_of
from tracejury.scoring._faithfulness._wording._known_names import KnownNames
from tracejury.scoring._faithfulness._wording._labelled import Labelled
from tracejury.scoring._faithfulness._wording._passages import Passages
from tracejury.scoring._faithfulness._wording._reading import Record, Sentence, read
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._spoken import ENGLISH, language
from tracejury.scoring._text._tokens import keys
from tracejury.scoring._text._words import NEGATION

_QUESTION = re.compile(r"[?？؟]\W*$")
_REQUEST = re.compile(
    r"""\W*(?:\w+,\ )?(?:please|can|could|would|will|is|are|was|were|do|does|did|has|have|what|which
        |who|when|where|why|how|tell|say|check|confirm|verify|make|let|give|show|find|write|help
        |i(?:['’]d|\ would|\ want|\ need|\ wonder|\ hope))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANGE = Sieved(
    r"\b(?:chang|(?:up|down)grad|switch|swap|exchang|replac|modif|updat|add\b|remov|book\b|instead)",
    re.IGNORECASE,
)
_INVENTION = Sieved(
    r"""\b(?:brainstorm|invent|imagine|ideas|(?:make|think)\ up|come\ up\ with
        |(?:write|tell)\ (?:\w+\ ){1,3}(?:story|poem|song|joke)
        |(?:suggest|propose)\ (?:\w+\ ){0,2}(?:more|new|names?|titles?|ways))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_A_FIELD = re.compile(r"[\w* /-]{1,44}: \S{1,20}")
_DOCUMENT = 500
"""A user's message of this many characters brings material, not only a request."""
_MINORITY = 0.2


class Corpus:
    def __init__(self) -> None:
        self.vocabulary: set[str] = set()
        self.at_hand: set[str] = set()
        """The words of fields and requests, which a claim may put together in any order."""
        self.passages = Passages()
        self.records = Records()
        self.flags = Flags(self.records)
        self.categories = Categories(self.records)
        self.labelled = Labelled(self.records)
        self.names = KnownNames(self.vocabulary)
        self.has_material = False
        """Whether the agent had more to answer from than its memory."""
        self.has_gaps = False
        self.asks_to_invent = False
        self.users_language = ENGLISH
        self.unread: list[Source] = []
        self._languages: Counter[str] = Counter()
        self._in_unknown_language: list[str] = []

    def catch_up(self) -> None:
        for source in self.unread:
            self._read(source)
        self.unread.clear()

    def allow(self, words: frozenset[str]) -> None:
        self.vocabulary |= words
        self.at_hand |= words

    def is_partly_not_in(self, spoken: str) -> bool:
        """Whether a good part of the material is in another language. Fields count as English."""
        self._languages.update(filter(None, map(language, self._in_unknown_language)))
        self._in_unknown_language.clear()
        total = self._languages.total()
        return total - self._languages[spoken] > _MINORITY * total if total else spoken != ENGLISH

    def _read(self, source: Source) -> None:
        is_request = source.kind == "user" and len(source.text) < _DOCUMENT
        is_material = source.kind != "system" and not is_request
        self.has_material |= is_material
        self.has_gaps |= source.kind == "result" and not source.text
        if source.kind == "user":
            self.users_language = language(source.text) or self.users_language
            self.asks_to_invent = bool(_INVENTION.search(source.text, 0, _DOCUMENT))
        self.allow(_keys(source.tool))
        self.records.hearsay |= _keys(source.tool)
        for piece in read(source):
            if isinstance(piece, Record):
                self._add_record(piece)
            elif is_request:
                self._add_request(piece)
            else:
                self._add_sentence(piece, is_material)

    def _add_request(self, sentence: Sentence) -> None:
        text, found = sentence.text, keys(sentence.text)
        self.allow(found)
        self.names.add(text)
        is_question = _QUESTION.search(text[-8:])
        if _CHANGE.search(text):
            self.records.wish(found, even_before=True)
        elif not is_question:
            self.records.wish(found, even_before=False)
        if not is_question and not _REQUEST.match(text):
            self.passages.add(found, sentence.place, text)

    def _add_sentence(self, sentence: Sentence, is_material: bool) -> None:
        text, found = sentence.text, keys(sentence.text)
        self.vocabulary |= found
        self.names.add(text)
        self.passages.add(found, sentence.place, text)
        if is_material:
            self.records.hearsay |= frozenset() if _A_FIELD.fullmatch(text) else found
            self._in_unknown_language.append(text)

    def _add_record(self, record: Record) -> None:
        source = record.place.source
        affirmed = set(_keys(record.node.key) | _keys(source.tool))
        self.allow(_keys(" ".join({each.key: None for each in record.node.children})))
        for field in record.fields:
            found, state = _keys(field.key) | _keys(field.text), state_of(field)
            self.allow(found)
            if state in (None, "true") and not NEGATION.search(field.text.replace("_", " ")):
                affirmed |= found
            if not field.text.islower():
                self.names.add_field(field)
            if source.kind != "failure":
                self.records.add(field)
                self.flags.add(field)
                if not state:
                    self.categories.add(field)
                    self.labelled.add(field)
        self.passages.add(frozenset(affirmed), record.place, None)


_keys = per_text(keys)
