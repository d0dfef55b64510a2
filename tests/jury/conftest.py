import pytest

from tests.support.jurors import MODEL, jurors, refund
from tracejury.evaluator import evaluate


@pytest.fixture
def hear(model):
    """The report on a run that only the jury judges. One reply serves for all three jurors."""

    def hear(*replies, run=None, case=None, **options):
        if replies:
            model.script = jurors(*(replies * 3)[:3])
        return evaluate(run or refund(), case, **{"llm": MODEL, "checks": "jury", **options})

    return hear
