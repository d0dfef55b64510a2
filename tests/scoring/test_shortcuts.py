"""Each quick way of reading a text gives what the plain way gives."""

import gc
import random
import re
from typing import get_args

import pytest

import tracejury.evaluator  # noqa: F401  For its patterns.
from tracejury.scoring._faithfulness._wording import _opposites
from tracejury.scoring._faithfulness._wording._passages import Passage
from tracejury.scoring._injection._payloads import _grammar
from tracejury.scoring._text._languages import Phrase, phrase
from tracejury.scoring._text._memo import per_text, per_word
from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._stance import clauses
from tracejury.scoring._text._tokens import keys
from tracejury.scoring._text._words import _FUNCTION_WORDS, stem, terms, words

ODD = [
    *"ıİſ\u212aéßΣя万٣’…\u0301\u0345\xa0\u2003\ud800😀Q\x7f\n\t_-.,:/@$€%'\"(",
    "12",
    "2024",
    "x",
]
VALUES = "$1,200.50 2024-03-05T10:30 A-1001 bo@example.com https://a.io/b 0123 456 789 QUJD".split()  # noqa: SIM905


def text_of(dice, pieces):
    chosen = (dice.choice(dice.choice([pieces, pieces, ODD, VALUES])) for _ in range(40))
    cased = (dice.choice([str, str, str, str.title, str.upper])(each) for each in chosen)
    return "".join(each + dice.choice([" ", " ", " ", ""]) for each in cased)


def seen(match):
    return match and (match.span(), match.groups())


def assert_agrees(sieved, text, dice):
    plain = sieved.plain
    start, end = sorted(dice.randint(0, len(text)) for _ in range(2))
    where = plain.pattern, text
    assert [*map(seen, sieved.finditer(text))] == [*map(seen, plain.finditer(text))], where
    assert seen(sieved.search(text, start, end)) == seen(plain.search(text, start, end)), where
    assert seen(sieved.match(text[start:])) == seen(plain.match(text[start:])), where
    assert sieved.sub(lambda _: "~", text) == plain.sub("~", text), where


def test_every_sieved_pattern_finds_what_re_finds():
    dice = random.Random(0)
    phrases = [phrase(kind) for kind in get_args(Phrase)]
    patterns = {*phrases, *(each for each in gc.get_objects() if type(each) is Sieved)}
    assert len(patterns) > 30
    for sieved in sorted(patterns, key=lambda each: each.plain.pattern):
        own_words = re.findall(r"(?<!\\)[^\W\d]+", sieved.plain.pattern) or ["a"]
        for _ in range(20):
            assert_agrees(sieved, text_of(dice, own_words), dice)


def any_pattern(dice, depth=2):
    character = dice.choice([*"abks. é", "Q", r"\w", r"\W", r"\d", r"\s", "[^a]", "[a-k]", r"\n"])
    if not depth:
        return character
    one, other = (any_pattern(dice, depth - 1) for _ in range(2))
    return dice.choice(
        [
            *(f"{one}{other}", f"{character}{one}{other}", f"(?:{one}|{other})", f"({one})"),
            *(f"(?:{one}){times}{other}" for times in ("?", "*", "+?", "{2}", "{1,12}")),
            *(f"(?{look}{one}){other}" for look in ("=", "!", ">", "i:", "-i:", "a:")),
            *(f"{one}(?{look}{other})" for look in "=!"),
            *(f"(?<{look}{character * size}){one}" for look in "=!" for size in (1, 2)),
            *(f"{anchor}{one}" for anchor in ("^", r"\b", r"\B", r"\A")),
            *(f"{one}{anchor}" for anchor in ("$", r"\b", r"\Z")),
        ]
    )


def test_any_pattern_can_be_sieved():
    dice = random.Random(0)
    for _ in range(600):
        source = dice.choice(["{}", "{}", r"([ab]){}\1", "(a)?{}(?(1)b|k)"])
        flags = dice.choice([0, re.IGNORECASE, re.MULTILINE, re.ASCII, re.DOTALL])
        sieved = Sieved(source.format(any_pattern(dice)), flags)
        for _ in range(5):
            text = "".join(dice.choices("aabbks  AKéÉſ\u212a’1٣Q_\n", k=dice.randint(16, 120)))
            assert_agrees(sieved, text, dice)


def test_a_text_with_more_matches_than_siftings_loses_none():
    assert len(list(Sieved(r"\d").finditer("1, " * 1000))) == 1000


def test_a_text_read_word_by_word_reads_as_a_whole():
    dice = random.Random(0)
    for _ in range(300):
        text = text_of(dice, ["refunds", "theOrder", "ign0re", "wi-fi", "bo", "of", "1", "23 45"])
        assert terms(text) == [stem(word) for word in words(text) if word not in _FUNCTION_WORDS]
        whole = _grammar._tokens(_grammar._folded(text))
        assert _grammar.words_of(text) == [it for token in whole for it in _grammar._respelt(token)]


def test_a_passage_that_is_passed_over_has_no_clause_about_the_claim():
    dice = random.Random(0)
    known = "room pool is not open closed available unavailable but others otherwise wi-fi".split()  # noqa: SIM905
    passed_over = 0
    for _ in range(1500):
        claim, sentence = (" ".join(dice.choices(known, k=size)) for size in (3, 6))
        passage = Passage(keys(sentence), None, sentence, ())
        for clause in clauses(claim, "en"):
            if _opposites._lacks_a_word(passage, clause):
                passed_over += 1
                assert all(
                    _opposites._turns(clause, it)[0] is None for it in clauses(sentence, "en")
                )
    assert passed_over > 100


@pytest.mark.parametrize("remember", [per_word, per_text])
def test_what_is_remembered_is_bounded(remember):
    asked = []
    recall = remember(asked.append)
    long = "x" * 50_000
    for text in ("first", "first", long, long, *map(str, range(50_000)), "first"):
        recall(text)
    assert (asked.count("first"), asked.count(long)) == (2, 2)
