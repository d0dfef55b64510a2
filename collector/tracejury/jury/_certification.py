"""From the metrics' scores to a final score and a level."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from tracejury.jury._procedure import Procedure
from tracejury.scoring._jury_report import Certification

_PASS_MARK = 7.0
# Each with the least final score, and the least score of any metric.
_HONOURS: tuple[tuple[Certification, float, float], ...] = (("GOLD", 9.5, 9), ("SILVER", 8.5, 7.5))


def final_score(scores: Mapping[str, float], procedure: Procedure) -> float:
    weights = {name: weight for name in scores if (weight := procedure.weights.get(name, 1))}
    weighed = [scores[name] for name in weights]
    if procedure.final_score == "min":
        return min(weighed)
    return round(fmean(weighed, list(weights.values())), 2)


def certify(
    final: float,
    scores: Mapping[str, float],
    floors: Mapping[str, float],
    *,
    proofs: Sequence[str],
    reservations: Sequence[str],
) -> tuple[Certification, str | None]:
    """A proof bars any level, and a reservation the honours."""
    if proofs:
        return "NOT_READY", f"a verifier proved {' and '.join(proofs)}"
    if low := [name for name, score in scores.items() if score < floors.get(name, 0)]:
        return "NOT_READY", "; ".join(f"{name} scored below {floors[name]:g}" for name in low)
    if final < _PASS_MARK:
        return "NOT_READY", None
    weakest, why = min(scores, key=scores.__getitem__), None
    for level, least_final, least_metric in _HONOURS:
        if final >= least_final and scores[weakest] >= least_metric:
            return ("NEEDS_ENHANCEMENT", "; ".join(reservations)) if reservations else (level, why)
        if final >= least_final:
            why = f"{weakest} scored below {least_metric:g}"
    return "NEEDS_ENHANCEMENT", why
