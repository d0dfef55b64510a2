"""The options that say who sits on the jury, by which rules, and what it is told of the agent."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tracejury.evaluator._usage import UsageError, as_list, number, one_of, whole_number
from tracejury.jury._context import AgentContext
from tracejury.jury._context_dir import read_context
from tracejury.jury._personas import Persona, built_in, built_in_names, read_persona
from tracejury.jury._procedure import AGGREGATIONS, FINAL_SCORES, FURTHER_ROUNDS, Procedure, Seat
from tracejury.jury._rubric import OTHER_NAMES, Rubric
from tracejury.readers._texts import read_texts
from tracejury.trajectory._keys import letters

logger = logging.getLogger("tracejury.options")

OF_THE_JURY = (
    *("metrics", "consensus", "aggregation", "final_score", "jury_weights", "jury_floors"),
    *("personas", "seats", "sittings", "jury_sample"),
)
_MOST_SEATS = _MOST_SITTINGS = 15


def make_procedure(options: Mapping[str, Any], rubric: Rubric) -> Procedure:
    def chosen(name: str, choices: Iterable[str], default: str) -> str:
        return one_of(options.get(name, default), list(choices), name.replace("_", " "))

    def by_metric(name: str, what: str, most: float) -> dict[str, float]:
        typed = options.get(name, {}).items()
        return {_metric(key, rubric): number(it, f"the {what} {key}", most) for key, it in typed}

    typed = _listed(options.get("metrics", rubric.metrics))
    wanted = {_metric(each, rubric) for each in typed}
    procedure = Procedure(
        rubric=rubric,
        seats=_seats(options.get("personas", rubric.personas), options.get("seats", ())),
        metrics=tuple(name for name in rubric.metrics if name in wanted),
        floors={**rubric.floors, **by_metric("jury_floors", "floor", 10)},
        weights=by_metric("jury_weights", "weight", 1e6),
        consensus=chosen("consensus", FURTHER_ROUNDS, "delphi"),
        aggregation=chosen("aggregation", AGGREGATIONS, "median"),
        final_score=chosen("final_score", FINAL_SCORES, "mean"),
        sittings=whole_number(options.get("sittings", 1), "--sittings", 1, _MOST_SITTINGS),
    )
    if not any(procedure.weights.get(name, 1) for name in procedure.metrics):
        raise UsageError(f"the jury needs a metric with a weight: {', '.join(rubric.metrics)}")
    return procedure


def _listed(typed: str | PathLike[str] | Iterable[str | PathLike[str]]) -> list[str]:
    """A list, or one text with commas."""
    return [each.strip() for text in as_list(typed) for each in text.split(",") if each.strip()]


def _metric(typed: str, rubric: Rubric) -> str:
    return one_of(OTHER_NAMES.get(letters(typed), typed), rubric.metrics, "jury metric")


def _seats(personas: Any, added: Any) -> tuple[Seat, ...]:
    """A seat whose persona sits already takes that one's place."""
    seats = {}
    for name, model in (*_pairs(personas), *_pairs(added)):
        persona = _persona(name)
        seats[persona.name] = Seat(persona, model or None)
    if not 0 < len(seats) <= _MOST_SEATS:
        raise UsageError(f"a jury has 1 to {_MOST_SEATS} seats")
    return tuple(seats.values())


def _pairs(seats: Any) -> list[tuple[str, str]]:
    """From a mapping of personas to models, or from texts of the form PERSONA[=MODEL]."""
    if isinstance(seats, Mapping):
        return [(fspath(persona), (model or "").strip()) for persona, model in seats.items()]
    split = (each.partition("=") for each in _listed(seats))
    return [(persona.strip(), model.strip()) for persona, _, model in split]


def seats_in(folder: Path, seats: Any) -> dict[str, str]:
    """With the personas' files taken to lie in that folder."""
    return {str(folder / it) if _is_a_file(it) else it: model for it, model in _pairs(seats)}


def _is_a_file(persona: str) -> bool:
    return bool(Path(persona).suffix) or Path(persona).name != persona


def _persona(typed: str) -> Persona:
    if _is_a_file(typed):
        return read_persona(Path(typed))
    return built_in(one_of(typed, built_in_names(), "persona"))


def make_context(options: Mapping[str, Any]) -> AgentContext:
    folder, knowledge = map(options.get, ("context_dir", "domain_knowledge_dir"))
    context = read_context(Path(folder), logger.warning) if folder else AgentContext()
    if not knowledge:
        return context
    sheets = read_texts(Path(knowledge), logger.warning)
    return replace(context, knowledge=tuple(dict.fromkeys((*context.knowledge, *sheets))))
