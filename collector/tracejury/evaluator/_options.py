"""The options of an evaluation, as keywords or from a file, and the plan that they make."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

from tracejury.evaluator._metrics import CHECKS
from tracejury.evaluator._own_scorers import OwnScorer, Sources, is_file, own_scorers
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._thresholds import MEASURED, SCORE, read_thresholds
from tracejury.evaluator._usage import UsageError, number, one_of
from tracejury.readers._settings import read_settings
from tracejury.scoring._efficiency import LIMITS
from tracejury.scoring._injection._packs import read_pack
from tracejury.scoring._results import mean_scores, read_baseline
from tracejury.trajectory._keys import Typed, letters, unknown_key

FilePath = str | PathLike[str]

_VERIFIERS = ("rules", "entailment", "llm")
_ALIASES = {"injection": "safety", "grounding": "faithfulness"}
_NAME_A_MODEL = "needs a model: name one with --llm or TRACEJURY_LLM"


class Options(TypedDict, total=False):
    """None is the same as leaving an option out."""

    config: FilePath | None
    llm: str | None
    checks: str | Iterable[str] | None
    deep: bool | None
    verifier: str | None
    entailment_model: FilePath | None
    patterns: FilePath | Iterable[FilePath] | None
    scorers: Sources | None
    weights: Mapping[str, float] | None
    thresholds: Mapping[str, float] | None
    limits: Mapping[str, float] | None
    baseline: FilePath | None


class _File(Typed):
    llm: str | None = None
    checks: str | list[str] | None = None
    deep: bool | None = None
    verifier: str | None = None
    entailment_model: str | None = None
    patterns: str | list[str] | None = None
    scorers: str | list[str] | None = None
    weights: dict[str, float] | None = None
    thresholds: dict[str, float] | None = None
    limits: dict[str, float] | None = None
    baseline: str | None = None


def make_plan(**given: Unpack[Options]) -> Plan:
    """Reads every file and loads the entailment model, so that a fault shows before any run."""
    if strays := given.keys() - Options.__annotations__.keys():
        raise TypeError(unknown_key(min(strays), Options.__annotations__))
    options = _with_the_file(given)
    scorers = _scorers(options.get("scorers") or ())
    metrics = [*CHECKS, *(each.name for each in scorers)]
    checks, model, baseline = map(options.get, ("checks", "entailment_model", "baseline"))
    plan = Plan(
        llm=options.get("llm") or None,
        checks=None if checks is None else _chosen(checks, [*metrics, "jury"]),
        deep=bool(options.get("deep")),
        verifier=one_of(options.get("verifier", "rules"), _VERIFIERS, "verifier"),
        entailment_model=fspath(model) if model else None,
        packs=tuple(map(read_pack, _paths(options.get("patterns", ())))),
        scorers=scorers,
        weights=_numbers(options.get("weights", {}), metrics, "weight"),
        thresholds=read_thresholds(options.get("thresholds", {}), metrics),
        limits=_numbers(options.get("limits", {}), list(LIMITS), "limit"),
        baseline=mean_scores(read_baseline(baseline)) if baseline else {},
        baseline_file=fspath(baseline) if baseline else None,
    )
    _check_models(plan)
    return plan


def _with_the_file(given: Options) -> dict[str, Any]:
    """A keyword wins over the file; weights, thresholds and limits do so one by one."""
    options = {name: value for name, value in given.items() if value is not None}
    if not (path := given.get("config")):
        return options
    filed = read_settings(path, lambda value: _parse_file(value, Path(path).parent))
    for name in ("weights", "thresholds", "limits"):
        options[name] = {**filed.get(name, {}), **cast(Any, options.get(name, {}))}
    return filed | options


def _parse_file(value: Any, folder: Path) -> dict[str, Any]:
    if not isinstance(value or {}, dict):
        raise ValueError("the options must be an object, with keys such as weights")
    file = _File.model_validate(value or {})
    for key in file.model_extra or ():
        raise ValueError(unknown_key(key, _File.model_fields))
    options = file.model_dump(exclude_none=True)
    options["patterns"] = [folder / each for each in _paths(file.patterns or ())]
    options["scorers"] = [
        str(folder / each) if is_file(each.rpartition(":")[0]) else each
        for each in _paths(file.scorers or ())
    ]
    return options | {"baseline": file.baseline and folder / file.baseline}


def _paths(paths: FilePath | Iterable[FilePath]) -> list[str]:
    return [fspath(each) for each in ([paths] if isinstance(paths, str | PathLike) else paths)]


def _scorers(sources: Sources) -> tuple[OwnScorer, ...]:
    scorers = own_scorers(sources)
    taken = set(map(letters, [*CHECKS, *_ALIASES, "jury", SCORE, MEASURED, "pass", "fail"]))
    for scorer in scorers:
        if letters(scorer.name) in taken:
            raise UsageError(f"the name {scorer.name} is taken: give the scorer another")
        taken.add(letters(scorer.name))
    return tuple(scorers)


def _numbers(typed: Mapping[str, object], names: list[str], what: str) -> dict[str, float]:
    return {
        one_of(_unaliased(key), names, what): number(value, f"the {what} {key}")
        for key, value in typed.items()
    }


def _chosen(checks: str | Iterable[str], names: list[str]) -> tuple[str, ...]:
    typed = (checks if isinstance(checks, str) else ",".join(checks)).replace(",", " ").split()
    if not typed:
        raise UsageError(f"no check is named: choose from {', '.join(names)}")
    wanted = {one_of(_unaliased(each), names, "check") for each in typed}
    return tuple(name for name in names if name in wanted)


def _unaliased(name: str) -> str:
    return _ALIASES.get(letters(name), name)


def _check_models(plan: Plan) -> None:
    if plan.entailment_model and plan.verifier != "entailment":
        raise UsageError("--entailment-model needs --verifier entailment")
    needs_a_model = {
        "--deep": plan.deep,
        "the llm verifier": plan.verifier == "llm",
        "the jury": "jury" in (plan.checks or ()),
    }
    for option, is_needed in needs_a_model.items():
        if is_needed and not plan.llm:
            raise UsageError(f"{option} {_NAME_A_MODEL}")
    if plan.wants("faithfulness"):
        plan.tier()
