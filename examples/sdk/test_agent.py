"""The `tracejury` fixture captures the test's spans, so this needs no collector."""

from agent import support


def test_it_answers_from_the_order(tracejury):
    support("Where is order A-1001?")
    tracejury.assert_called("lookup_order", {"order_id": "A-1001"}, times=1)
    tracejury.assert_passes(min_score=90)
