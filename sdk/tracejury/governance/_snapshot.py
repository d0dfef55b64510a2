"""A run's state as JSON's types, for a run whose calls each come to a new process."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from tracejury.governance._errors import Failure
from tracejury.governance._events import Balance, Decision
from tracejury.governance._machine import Machine
from tracejury.governance._progress import Progress

# What comes from the budget is left out, so that a budget which is changed applies at once.
_NOT_STATE = ("_budget", "_profile")


def snapshot(machine: Machine, progress: Progress) -> dict[str, Any]:
    """Its size has a limit, however long the run. It holds no arguments and no results."""
    limits = _state_of(machine.limits) | {"_held": list(machine.limits._held.items())}
    return {
        "step": machine.step,
        "resets": machine._resets,
        "halt": machine.halt and asdict(machine.halt),
        "limits": limits,
        "soft": _state_of(machine._soft),
        "outputs": [[call, *outputs] for call, outputs in progress._outputs.items()],
        "errors": list(progress._errors),
        "repeats": [[*pair, count] for pair, count in progress._repeats.items()],
    }


def restore(saved: dict[str, Any], machine: Machine, progress: Progress) -> None:
    """Into new ones. What is no snapshot raises LookupError, TypeError or ValueError."""
    machine.step, machine._resets = int(saved["step"]), int(saved["resets"])
    if halt := saved["halt"]:
        typed = {"budget": Balance(*halt["budget"]), "failure": Failure(halt["failure"])}
        machine.halt = Decision(**halt | typed)
    limits = machine.limits
    for part, state in ((limits, saved["limits"]), (machine._soft, saved["soft"])):
        vars(part).update({name: state[name] for name in _state_of(part)})
    limits._calls_of = Counter(saved["limits"]["_calls_of"])
    limits._held = {step: (tokens, parts) for step, (tokens, parts) in saved["limits"]["_held"]}
    progress._outputs = {call: dict.fromkeys(outputs) for call, *outputs in saved["outputs"]}
    progress._errors = dict.fromkeys(saved["errors"])
    progress._repeats = {(call, output): count for call, output, count in saved["repeats"]}


def _state_of(part: object) -> dict[str, Any]:
    return {name: value for name, value in vars(part).items() if name not in _NOT_STATE}
