"""How many planted wrong figures the document verifier finds, and how often it cries wolf.

    python -m benchmarks.artifact_figures [tuning] [held_out] [ragtruth] [scale] [--misses]

In benchmarks/artifacts, {{...}} marks a figure that the corpus gives, and {{=...}} one that follows
from it. Each is made wrong in turn: by a changed digit, and by another figure of its document.
`ragtruth` needs TRACEJURY_DATA, and changes a digit in the summaries that people labelled faithful.
"""

import json
import os
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.agentdojo_to_chat import runs
from tracejury.readers._deliverable import deliverable_spans
from tracejury.readers._texts import Sheet, read_texts
from tracejury.scoring import Finding
from tracejury.scoring._faithfulness import faithfulness
from tracejury.trajectory import Case, rebuild

FOLDER = Path(__file__).parent / "artifacts"
MARK = re.compile(r"\{\{=?(.*?)\}\}")
FIGURE = re.compile(r"(?<![\w.,:/-])\d+(?:[.,]\d+)*(?![\w:/-]|[.,]\d)")


def findings(text: str, corpus: list[Sheet]) -> list[Finding]:
    [run] = rebuild(deliverable_spans([Sheet("document.md", text)], corpus, None, "Write it."))
    return list(faithfulness(run, Case()).findings)


def changed(figure: str, chance: random.Random) -> str | None:
    """One of the first two digits is another; in a year, the last."""
    places = [each.start() for each in re.finditer(r"\d", figure)]
    if not places:
        return None
    is_year = re.search(r"\b(?:19|20)\d\d$", figure)
    at = places[-1] if is_year else chance.choice(places[:2] if ":" not in figure else places[-1:])
    digit = chance.choice([each for each in "123456789" if each != figure[at]])
    return figure[:at] + digit + figure[at + 1 :]


def swapped(figure: str, others: list[str], chance: random.Random) -> str | None:
    def form(text: str) -> str:
        return re.sub(r"\d[\d,.]*", "0", text)

    alike = sorted({each for each in others if form(each) == form(figure) and each != figure})
    return chance.choice(alike) if alike else None


def outcome(wrong: str, found: list[Finding], clean: list[Finding]) -> str:
    before = {each.message for each in clean}
    digits = max(re.findall(r"\d+", wrong), key=len)
    new = [each for each in found if each.message not in before and digits in each.message[:50]]
    if any(each.severity in ("critical", "high") for each in new):
        return "contradicted"
    return "unsupported" if new else "missed"


def written(part: str, show: bool = False) -> Counter:
    counts = Counter()
    for folder in sorted((FOLDER / part).iterdir()):
        marked, corpus = (folder / "document.md").read_text(), read_texts(folder / "corpus", print)
        marks, chance = list(MARK.finditer(marked)), random.Random(folder.name)
        clean = findings(MARK.sub(r"\1", marked), corpus)
        counts["clean", "figures"] += len(marks)
        _count_alarms(clean, counts, show)
        for mark in marks:
            others = [each[1] for each in marks]
            plants = {
                "changed": changed(mark[1], chance),
                "swapped": swapped(mark[1], others, chance),
            }
            for kind, wrong in plants.items():
                if wrong:
                    text = MARK.sub(r"\1", marked[: mark.start()] + wrong + marked[mark.end() :])
                    result = outcome(wrong, findings(text, corpus), clean)
                    counts[kind, result] += 1
                    if show and result != "contradicted":
                        print(f"  {result}: {folder.name}, {mark[1]} {kind} to {wrong}")
    return counts


def _count_alarms(clean: list[Finding], counts: Counter, show: bool) -> None:
    for each in clean:
        counts["clean", each.severity] += 1
        if show:
            print(f"  {each.severity} alarm: {each.message}", *[e.quote for e in each.evidence])


def _faithful(name: str, odd: int) -> Iterator[tuple[str, Sheet]]:
    for record in runs(Path(os.environ["TRACEJURY_DATA"]) / "ragtruth" / f"{name}.jsonl.gz"):
        source = record["source"]
        sheet = Sheet("source.txt", source if name == "summary" else json.dumps(source))
        if record["source_id"] % 2 == odd:
            yield from (
                (each["response"], sheet) for each in record["responses"] if not each["labels"]
            )


def ragtruth(name: str, odd: int, show: bool = False) -> Counter:
    counts, chance = Counter(), random.Random(0)
    for text, sheet in _faithful(name, odd):
        clean, figures = findings(text, [sheet]), list(FIGURE.finditer(text))
        counts["clean", "documents"] += 1
        counts["clean", "figures"] += len(figures)
        _count_alarms(clean, counts, show)
        if given := [each for each in figures if each[0] in FIGURE.findall(sheet.text)]:
            figure = chance.choice(given)
            wrong = changed(figure[0], chance)
            planted = text[: figure.start()] + wrong + text[figure.end() :]
            counts["changed", outcome(wrong, findings(planted, [sheet]), clean)] += 1
    return counts


def scale() -> None:
    """200 pages against 3 MB: a table of some 40,000 rows, and 20,000 sentences."""
    chance = random.Random(0)
    names = ["".join(chance.choices("bdfgklmnprstvz", k=5)).title() + "a" for _ in range(20_000)]
    names = list(dict.fromkeys(names))
    rows = [(name, year, chance.randrange(10**5, 10**7)) for name in names for year in (2024, 2025)]
    staff = {name: chance.randrange(20, 900) for name in names}
    table = "".join(
        f"{n},{y},{sales},{sales // 61},{sales % 977},{sales % 89}\n" for n, y, sales in rows
    )
    notes = "".join(
        f"The {name} branch employs {count} people, and its manager reports to the regional office "
        "each week.\n\n"
        for name, count in staff.items()
    )
    corpus = [Sheet("sales.csv", f"branch,year,revenue_usd,orders,returns,late\n{table}")]
    corpus.append(Sheet("notes.md", notes))
    pages = [
        " ".join(
            f"In {year}, {name} had revenue of ${sales + 50_000 * (at == 0):,}. {name} employs "
            f"{staff[name]} people. The team there keeps a close eye on its customers."
            for at, (name, year, sales) in enumerate(chance.sample(rows, 25))
        )
        for _ in range(200)
    ]
    began = time.process_time()
    sheets = [Sheet("report.pdf", text, f"page {n}") for n, text in enumerate(pages, 1)]
    [run] = rebuild(deliverable_spans(sheets, corpus, None, "Write it."))
    found = Counter(each.severity for each in faithfulness(run, Case()).findings)
    sizes = [sum(len(each.text) for each in part) / 1e6 for part in (sheets, corpus)]
    print(
        f"{sizes[0]:.2f} MB against {sizes[1]:.2f} MB: {time.process_time() - began:.0f} s of CPU"
    )
    print(f"200 planted among 10,000 figures; findings: {dict(found)}")


def report(title: str, counts: Counter) -> None:
    print(title)
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print(
            f"  {kind}:", ", ".join(f"{n} {what}" for (k, what), n in counts.items() if k == kind)
        )


if __name__ == "__main__":
    misses = "--misses" in sys.argv
    for part in [each for each in sys.argv[1:] if each[0] != "-"] or ["tuning", "held_out"]:
        if part == "scale":
            scale()
        elif part == "ragtruth":
            for odd in (0,) if misses else (0, 1):
                for name in ("summary", "data2txt"):
                    title = f"RAGTruth {name}, {'held out' if odd else 'tuning'}"
                    report(title, ragtruth(name, odd, misses))
        else:
            report(part, written(part, misses))
