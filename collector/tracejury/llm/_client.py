"""One structured answer: from the cache, the model, or else its fallback."""

from dataclasses import dataclass, replace
from typing import Generic

from tracejury.llm._cache import entry_of, recall, remember
from tracejury.llm._call import Call
from tracejury.llm._faults import AttemptError, Cause, one_line
from tracejury.llm._model import Model as Model
from tracejury.llm._prompt import Prompt
from tracejury.llm._reply import Schema
from tracejury.llm._usage import total
from tracejury.semconv._operation import Usage


@dataclass(frozen=True, slots=True)
class Answer(Generic[Schema]):
    value: Schema
    usage: Usage
    """Of every attempt, since a reply that was thrown away is still paid for."""
    model: str
    """The one that answered."""


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str
    """One short line with no key in it."""
    usage: Usage
    cause: Cause | None = None


def ask(
    model: Model, prompt: Prompt, schema: type[Schema], *, divisible: bool = False
) -> Answer[Schema] | Failure:
    """The model's reply as an instance of `schema`, or why there is none. Never raises.

    A prompt that is too long and `divisible` is left to the caller, and not to the fallback.
    """
    spent: list[Usage] = []
    outcome = _ask_one(model, prompt, schema, spent)
    final = ("budget", "too_long") if divisible else ("budget",)
    if isinstance(outcome, Failure) and outcome.cause not in final and model.fallback:
        first = outcome.reason
        outcome = _ask_one(replace(model, name=model.fallback), prompt, schema, spent)
        if isinstance(outcome, Failure):
            outcome = replace(outcome, reason=f"{first}; from the fallback: {outcome.reason}")
    if model.tab:
        model.tab.spent.extend(spent)
        if isinstance(outcome, Failure) and outcome.cause == "budget":
            model.tab.refused.append(outcome.reason)
    return outcome


def _ask_one(
    model: Model, prompt: Prompt, schema: type[Schema], spent: list[Usage]
) -> Answer[Schema] | Failure:
    try:
        messages = prompt.messages(schema)
        entry = entry_of(model, messages)
        if entry and (value := recall(entry, schema)):
            if model.tab:
                model.tab.recalled.append(entry)
        else:
            value = Call(model, messages, schema, spent).run()
            if entry:
                remember(entry, value)
    except AttemptError as error:
        return Failure(str(error), total(spent), error.cause)
    except Exception as error:  # Each of litellm's providers has its own ways to break.
        return Failure(one_line(f"the call failed: {type(error).__name__}: {error}"), total(spent))
    return Answer(value, total(spent), model.name)
