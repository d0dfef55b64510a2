"""Loads and runs an entailment model. The only module that knows PyTorch and transformers."""

import functools
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tracejury.llm._faults import one_line
from tracejury.trajectory import TracejuryError

_BATCH = 8
_MOST_TOKENS = 512
_ENTAILS = re.compile(r"entail(?:ment|s|ed)?|support(?:s|ed)?", re.IGNORECASE)
_CONTRADICTS = re.compile(r"contradict(?:ion|s|ed)?|refute[sd]?", re.IGNORECASE)
_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class Odds:
    entails: float
    contradicts: float


def load_classifier(model: str) -> "Classifier":
    """`model` is a folder, or a name on the Hugging Face Hub."""
    with _loading:
        return _load_once(model)


@functools.cache
def _load_once(model: str) -> "Classifier":
    if not (find_spec("torch") and find_spec("transformers")):
        raise TracejuryError(
            "the entailment verifier is not installed: pip install '.[entailment]'"
        )
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        return Classifier(model)
    except Exception as error:  # The hub, the files and each architecture have their own errors.
        raise TracejuryError(
            one_line(f"cannot load the entailment model {model}: {error}")
        ) from error


class Classifier:
    def __init__(self, model: str) -> None:
        import transformers

        folder = Path(model).expanduser()
        name = str(folder) if folder.is_dir() else model
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        self._entails, self._contradicts = _label_positions(config.id2label)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype="float32"
        ).eval()
        self._running = threading.Lock()

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """For each pair of evidence and claim."""
        import torch

        odds: dict[int, Odds] = {}
        by_length = sorted(range(len(pairs)), key=lambda number: sum(map(len, pairs[number])))
        with self._running, torch.inference_mode():
            for start in range(0, len(pairs), _BATCH):
                batch = by_length[start : start + _BATCH]
                tokens = self._tokenizer(
                    [pairs[number][0] for number in batch],
                    [pairs[number][1] for number in batch],
                    padding=True,
                    truncation=True,
                    max_length=_MOST_TOKENS,
                    return_tensors="pt",
                )
                rows = self._model(**tokens).logits.softmax(-1).tolist()
                for number, row in zip(batch, rows, strict=True):
                    against = 0.0 if self._contradicts is None else row[self._contradicts]
                    odds[number] = Odds(row[self._entails], against)
        return [odds[number] for number in range(len(pairs))]


def _label_positions(labels: Mapping[int, str]) -> tuple[int, int | None]:
    """Models order their labels differently, and some have none for a contradiction."""
    entails = next((at for at, label in labels.items() if _ENTAILS.fullmatch(label)), None)
    if entails is None:
        raise ValueError(f"none of its labels is 'entailment': {', '.join(labels.values())}")
    return entails, next((at for at, each in labels.items() if _CONTRADICTS.fullmatch(each)), None)
