import random

from tracejury.store import _recent
from tracejury.trajectory import Span


def test_a_span_that_was_met_is_always_suspected_and_most_new_ones_are_not(monkeypatch):
    monkeypatch.setattr(_recent, "_IN_A_GENERATION", 50)
    draw, recent, met, cleared = random.Random(0), _recent.Recent(0), [], 0
    for now in range(1_000, 3_000):
        lag = draw.choice([0, 0, 0, 5, 500])
        new = Span("a" * 32, f"{now:016x}", start_ns=now - lag)
        again = draw.sample(met, min(len(met), draw.choice([0, 0, 2])))
        suspects = recent.meet([new, *again])
        assert all(span in suspects for span in again)
        cleared += new not in suspects
        met.append(new)
    assert cleared > 1_400
