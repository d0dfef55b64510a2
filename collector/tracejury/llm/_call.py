"""The attempts at one call to one model."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic

from opentelemetry import context

from tracejury.llm._faults import AttemptError, Remedy, diagnose
from tracejury.llm._litellm import load_litellm
from tracejury.llm._model import Model
from tracejury.llm._providers import key_options
from tracejury.llm._reply import Schema, read_reply
from tracejury.llm._usage import usage_of
from tracejury.llm._window import (
    check_fits,
    check_read_whole,
    fewest_tokens,
    longest_reply,
    most_tokens,
    window_options,
)
from tracejury.semconv._operation import Usage

_LONGEST_WAIT = 60.0


@cache
def _slots(count: int) -> threading.Semaphore:
    """Shared by the whole process, however many runs are judged at once."""
    return threading.Semaphore(count)


@contextmanager
def _untraced() -> Iterator[None]:
    """Keeps our calls out of the traces and budgets of an agent in the same process."""
    token = context.attach(context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True))
    try:
        yield
    finally:
        context.detach(token)


class Call(Generic[Schema]):
    def __init__(
        self, model: Model, messages: list[dict[str, str]], schema: type[Schema], spent: list[Usage]
    ) -> None:
        self._litellm = load_litellm()
        self._model = model
        self._schema = schema
        self._spent = spent
        self._messages = messages
        self._tokens = fewest_tokens(self._litellm, messages)
        self._schema_mode = True
        self._correction = ""

    def run(self) -> Schema:
        check_fits(self._model, self._tokens)
        failures = 0
        while True:
            try:
                return self._attempt()
            except AttemptError as error:
                if error.remedy is Remedy.DROP_SCHEMA and self._schema_mode:
                    self._schema_mode = False
                    continue
                failures += 1
                if failures >= self._model.attempts:
                    raise
                self._remedy_or_raise(error, failures)

    def _remedy_or_raise(self, error: AttemptError, failures: int) -> None:
        if error.remedy is Remedy.WAIT and error.wait <= _LONGEST_WAIT:
            backoff = self._model.first_wait * 2 ** (failures - 1) * random.uniform(0.5, 1)
            time.sleep(max(error.wait, backoff))
        elif error.remedy is Remedy.CORRECT:
            self._correction = f"\n\nAn earlier try failed: {error}. Be brief and fit the schema."
        else:
            raise error

    def _attempt(self) -> Schema:
        model = self._model
        with _slots(model.concurrency), _untraced():
            estimate = most_tokens("".join(each["content"] for each in self._messages))
            reserved = model.allowance and model.allowance.reserve(
                model.name, estimate, longest_reply(model, estimate)
            )
            usage: Usage | None = Usage()
            try:
                response = self._litellm.completion(
                    **self._request(), max_tokens=reserved and reserved.longest_reply
                )
                usage = usage_of(response, model.name)
            except Exception as error:
                # After a time-out the provider may still finish, and charge.
                usage = usage if isinstance(error, self._litellm.Timeout) else None
                raise diagnose(error, self._litellm) from None
            finally:
                if usage is not None:
                    self._spent.append(usage)
                if reserved:
                    reserved.settle(usage)
        check_read_whole(model, usage, self._tokens)
        return read_reply(response, self._schema)

    def _request(self) -> dict[str, Any]:
        system, material = self._messages
        return {
            "model": self._model.name,
            "messages": [{**system, "content": system["content"] + self._correction}, {**material}],
            "response_format": self._schema if self._schema_mode else None,
            "temperature": self._model.temperature,
            "seed": self._model.seed,
            "drop_params": True,  # Reasoning models take no temperature.
            "timeout": self._model.timeout,
            "max_retries": 0,  # Or the provider's client would multiply our attempts.
            "no-log": True,  # The user's litellm callbacks are for the agent's calls.
            **key_options(self._model.name),
            **window_options(self._model, self._messages),
        }
