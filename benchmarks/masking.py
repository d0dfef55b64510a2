"""What masking costs, and how many verdicts it changes on real runs.

TRACEJURY_DATA=... python -m benchmarks.masking
"""

import os
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.agentdojo_to_chat import chat, runs
from benchmarks.collector import workload
from benchmarks.tau_to_chat import chats
from tracejury.evaluator import evaluate
from tracejury.readers._inputs import Inputs
from tracejury.scoring._masker import Masker
from tracejury.trajectory import rebuild

BOTH = Masker(b"benchmark", secrets=True, personal=True)


def rate(masker, spans):
    masker.telemetry(spans[:100])
    start = time.process_time()
    masker.telemetry(spans)
    return f"{len(spans) / (time.process_time() - start):.0f} spans a CPU-second"


def samples(data):
    for name in ("tau_bench/gpt-4o-airline", "tau_retail/runs"):
        yield name, list(islice(chats(data / f"{name}.jsonl.gz"), 0, None, 3))
    for name in ("agentdojo/banking", "agentdojo/workspace"):
        yield name, [chat(run) for run in islice(runs(data / f"{name}.jsonl.gz"), 0, None, 5)]


def verdict(spans):
    return evaluate(*rebuild(spans)).verdict


if __name__ == "__main__":
    clean = [span for number in range(500) for span in workload.run(number)]
    print("secrets:", rate(Masker(b"benchmark", secrets=True, personal=False), clean))
    print("secrets and personal data:", rate(BOTH, clean))
    for name, sample in samples(Path(os.environ["TRACEJURY_DATA"])):
        plain = [list(*Inputs([one], None).telemetry()) for one in sample]
        pairs = [(spans, masked) for spans in plain if (masked := BOTH.telemetry(spans)) != spans]
        verdicts = [(verdict(spans), verdict(masked)) for spans, masked in pairs]
        changes = Counter(pair for pair in verdicts if pair[0] != pair[1])
        print(f"{name}: {len(sample)} runs, {len(pairs)} masked, changed {dict(changes)},", end=" ")
        print(rate(BOTH, [span for spans in plain for span in spans]), flush=True)
