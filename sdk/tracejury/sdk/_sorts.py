"""Telling coroutines and generators from plain functions."""

import inspect
from typing import Literal

Sort = Literal["coroutine", "async_generator", "generator", "plain"]


def sort_of(*candidates: object) -> Sort:
    """That of the first which is not plain."""
    for candidate in candidates:
        if inspect.iscoroutinefunction(candidate):
            return "coroutine"
        if inspect.isasyncgenfunction(candidate):
            return "async_generator"
        if inspect.isgeneratorfunction(candidate):
            return "generator"
    return "plain"
