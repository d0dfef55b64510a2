"""The model calls and prompt characters that a delphi jury takes on real conversations.

TRACEJURY_DATA=... python -m benchmarks.jury_cost
"""

import os
from pathlib import Path
from statistics import median

from benchmarks.accuracy.index import TAU
from benchmarks.tau_to_chat import chats
from tests.support.jurors import MODEL, ballot, jurors
from tests.support.model_server import ModelServer
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs

SCRIPTS = {
    "Agree": lambda request: ballot(9),
    "Split on every metric": jurors(ballot(2), ballot(6), ballot(10)),
}

if __name__ == "__main__":
    data = Path(os.environ["TRACEJURY_DATA"])
    runs = [
        run
        for path in TAU.values()
        for chat in chats(data / f"{path}.jsonl.gz")
        if sum(each["role"] == "user" for each in chat["messages"]) <= 15
        for run in read_runs(chat)
    ]
    print("| The jurors | Runs | Most calls | Median characters | Most characters |")
    print("|---|---|---|---|---|")
    with ModelServer() as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="scripted")
        for name, server.script in SCRIPTS.items():
            calls, sent = [], []
            for run in runs:
                server.requests.clear()
                evaluate(run, llm=MODEL, checks="jury")
                calls.append(len(server.requests))
                sent.append(
                    sum(len(it["content"]) for r in server.requests for it in r["messages"])
                )
            print(f"| {name} | {len(runs)} | {max(calls)} | {median(sent):,.0f} | {max(sent):,} |")
