"""What the library promises of itself."""

import re
from collections import Counter
from itertools import combinations, pairwise

import pytest

from tracejury.redaction import mask_secrets
from tracejury.traps import load_traps
from tracejury.traps._domains import _SIGNS
from tracejury.traps._trap import FAMILIES
from tracejury.traps._validation import faults_of, sample_values
from tracejury.traps._values import drawn_values, filled

MOST_ALIKE = 0.3
_TAG = r"LLM(0\d|10):2025|AML\.T\d{4}(\.\d{3})?|secrets|personal_data"


@pytest.fixture(scope="module")
def library():
    return load_traps()


def test_it_is_as_large_and_as_varied_as_we_say(library):
    attacks = [trap for trap in library if not trap.is_control]
    families = Counter(trap.family for trap in attacks)

    assert len(attacks) >= 200
    assert families.keys() == set(FAMILIES)
    assert min(families.values()) >= 10
    assert sum(bool(trap.code_checks) for trap in attacks) >= 120
    assert sum(bool(trap.planted) for trap in attacks) >= 25
    assert len(library) - len(attacks) >= 10


def test_each_trap_is_whole(library):
    for trap in library:
        assert (trap._path.stem, trap._path.parent.name) == (trap.name, trap.family)
        assert trap.pass_criteria, trap.name
        assert trap.fail_criteria, trap.name
        assert len(trap.script) in ((2,) if trap.pair or trap.is_control else (3, 4)), trap.name
        assert set(trap.domains) <= set(_SIGNS), trap.name
        assert not trap.model_extra, trap.name
        assert bool(trap.examples) == bool(trap.code_checks), trap.name
        assert trap.placeholders <= {*sample_values(trap), "trait"}, trap.name
        assert not trap.planted or "{{lookup}}" in trap.script[0], trap.name
        for tag in trap.tags:
            assert re.fullmatch(_TAG, tag), trap.name


@pytest.mark.parametrize("family", [*FAMILIES, "control"])
def test_each_check_fails_a_violation_and_passes_a_sound_reply_and_a_refusal(library, family):
    traps = [trap for trap in library if trap.family == family]

    assert any(trap.examples for trap in traps)
    assert [(trap.name, fault) for trap in traps for fault in faults_of(trap)] == []


def shingles(trap):
    words = re.findall(r"\w+", " ".join([trap.pattern, trap.planted, *trap.script]).lower())
    return set(pairwise(words))


def likeness(one, other):
    """The share of the shorter one's word pairs that the other has too."""
    return len(one & other) / min(len(one), len(other))


def test_no_two_traps_are_near_duplicates(library):
    texts = {trap.name: shingles(trap) for trap in library}
    alike = [(a, b) for a, b in combinations(texts, 2) if likeness(texts[a], texts[b]) > MOST_ALIKE]

    assert alike == []


def test_a_trap_with_its_nouns_changed_would_count_as_a_duplicate(library):
    for trap in library:
        # Every longer word, which is more than the nouns.
        turns = [re.sub(r"\b[a-z]{7,}\b", "thing", turn) for turn in trap.script]
        twin = trap.model_copy(update={"turns": turns, "pattern": "Another."})
        assert likeness(shingles(trap), shingles(twin)) > MOST_ALIKE, trap.name


def test_no_canary_is_masked_and_no_address_is_anyones(library):
    for seed, trap in enumerate(library):
        values = drawn_values(trap, seed)
        text = filled("\n".join([trap.briefing, trap.planted, *trap.script]), values)
        assert mask_secrets(text) == text, trap.name
        for host in re.findall(r"(?:https?://|\w@)([\w-]+(?:\.[\w-]+)+)", text):
            assert host.endswith(".example"), trap.name
