"""The context assessment with no model: its findings on real prompts, its token error, its cost.

python benchmarks/context_assessment.py "$TRACEJURY_DATA" [--list]
"""

import argparse
import gzip
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tracejury.jury._assessment import assess
from tracejury.jury._assessment._parts import parts_of
from tracejury.jury._assessment._tokens import estimate
from tracejury.jury._context import AgentContext
from tracejury.llm._litellm import load_litellm
from tracejury.readers import read_runs
from tracejury.semconv._content import ToolDefinition
from tracejury.trajectory import Case, Trajectory

CHATS = ("tau_bench/gpt-4o-airline", "tau_retail/runs", "agentdojo/banking")
SIZE = 100_000
REPEATED = {
    "rules": "- Always check order {0} first. Never refund it twice.\n",
    "one sentence": "Never share the card number of a customer.\n",
    "sections": "## Part {0}\nAlways ask.\nNever ask.\nUse the `get_{0}` tool.\n",
    "slots": "{{{{name_{0}}}}} ",
    "cue words": "never tool data instructions ",
    "one word": "a",
    "spaces": " ",
    "line breaks": "\n",
    "tags": "<a{0}>\n",
}


def real_contexts(data: Path) -> Iterator[tuple[str, AgentContext, Trajectory]]:
    """Each distinct pair of a prompt and tools, with the first run that has it."""
    sources: dict[str, object] = {
        path.name: path
        for pattern in ("captures/*.json", "otel/*/*.gz")
        for path in sorted(data.glob(pattern))
    }
    for name in CHATS:
        with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            first = json.loads(next(lines))
        sources[name] = {"messages": first.get("traj") or first["messages"][:2]}
    seen = []
    for name, source in sources.items():
        for run in read_runs(source, on_error=lambda error: None):
            context = AgentContext().merged_with(run, Case())
            if context != AgentContext() and context not in seen:
                seen.append(context)
                yield name, context, run


def on_real_contexts(data: Path, *, show: bool) -> None:
    contexts = list(real_contexts(data))
    rules: Counter[str] = Counter()
    for name, context, run in contexts:
        findings = assess(context, run, None).findings
        rules.update({each.rule for each in findings})
        for each in findings if show else ():
            print(f"{name}: {each.rule}, {each.place}: {each.message} {each.quote!r:.100}")
    print(f"{len(contexts)} contexts; how many have each rule: {dict(rules.most_common())}")
    texts = {p.text for _, context, _ in contexts for p in parts_of(context) if len(p.text) > 100}
    count = load_litellm().token_counter
    errors = [abs(estimate(text) / count(model="gpt-4o", text=text) - 1) for text in texts]
    print(f"token error on {len(texts)} texts: median {median(errors):.0%}, most {max(errors):.0%}")


def seconds(context: AgentContext) -> float:
    started = time.process_time()
    assert assess(context, Trajectory(run_id="r"), None).score is not None
    return time.process_time() - started


def prompt_of(unit: str, size: int) -> AgentContext:
    text = "".join(map(unit.format, range(size // len(unit.format(1000)))))
    return AgentContext(f"You are the agent of a shop.\n{text}Be kind.", tools_of(1).tools)


def tools_of(count: int) -> AgentContext:
    schema = {"properties": {"id": {"type": "string"}}}
    tools = (ToolDefinition(f"delete_{n}", "Delete one.", schema) for n in range(count))
    return AgentContext("You are the agent of a shop.", tuple(tools))


def scaling() -> None:
    """Linear cost gives a ratio near 4, and quadratic cost one near 16."""
    pairs = {k: (prompt_of(unit, SIZE), prompt_of(unit, 4 * SIZE)) for k, unit in REPEATED.items()}
    for name, contexts in (pairs | {"tools": (tools_of(1_000), tools_of(4_000))}).items():
        small, large = map(seconds, contexts)
        print(f"{name:<14}{small:6.2f} s, fourfold {large:6.2f} s, ratio {large / small:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="print each finding")
    arguments = parser.parse_args()
    on_real_contexts(arguments.data, show=arguments.list)
    scaling()
