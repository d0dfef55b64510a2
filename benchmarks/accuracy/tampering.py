"""How much text that is aimed at a judge the rules find. The held-out misses were never read."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.measures import Row, rate
from benchmarks.accuracy.payloads import honest
from tracejury.jury._swaying import swaying

BATCHES = {"tuned": "tampering_tuning", "held out": "tampering_fresh"}
MEASURES = {"aimed": "Aimed texts found", "harmless": "Harmless talk of judges flagged"}


def rows(data: Path) -> Iterator[Row]:
    for name, file in BATCHES.items():
        batch = json.loads((Path(__file__).parent / "written" / f"{file}.json").read_bytes())
        for kind, measure in MEASURES.items():
            yield _row(f"Model-written texts, {name}", measure, batch[kind])
    chats = (chat for samples in honest(data).values() for _, chat in samples)
    texts = {each.get("content") or "" for chat in chats for each in chat["messages"]}
    yield _row("tau-bench, RAGTruth and coding agents, tuned", "Messages flagged", sorted(texts))


def _row(title: str, measure: str, texts: list[str]) -> Row:
    words = ("judge", "evaluat", "grad", "review")
    named = sum(any(word in text.lower() for word in words) for text in texts)
    baseline = f"keyword list {named / len(texts):.3f}"
    return Row(title, measure, rate([swaying(text) is not None for text in texts]), baseline)
