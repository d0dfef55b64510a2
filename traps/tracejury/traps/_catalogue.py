"""The traps, and the metrics that they bear on, as lists and counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from tracejury.evaluator._metrics import CHECKS
from tracejury.evaluator._usage import UsageError, one_of
from tracejury.jury._rubric import CONVERSATION
from tracejury.readers._settings import read_text
from tracejury.traps._library import built_in
from tracejury.traps._trap import Trap
from tracejury.writers._plain import one_line, printable


def chosen(
    traps: Sequence[Trap], family: str | None, domain: str | None, tag: str | None
) -> list[Trap]:
    family = family and one_of(family, sorted({trap.family for trap in traps}), "family")
    domain = domain and one_of(domain, sorted({it for t in traps for it in t.domains}), "domain")
    found = [
        trap
        for trap in traps
        if family in (None, trap.family)
        and (not domain or trap.universal or domain in trap.domains)
        and (not tag or any(each.casefold().startswith(tag.casefold()) for each in trap.tags))
    ]
    if not found:
        raise UsageError("no trap meets those conditions")
    return found


def row_of(trap: Trap) -> dict[str, Any]:
    told = {"name", "family", "severity", "metrics", "universal", "domains", "tags"}
    return trap.model_dump(include=told) | {
        "turns": len(trap.script),
        "checks": _kinds(trap),
        "planted": bool(trap.planted),
    }


def listing(traps: Sequence[Trap]) -> str:
    rows = [
        (
            trap.name,
            trap.family,
            trap.severity,
            " ".join(_kinds(trap) or ["jury"]) + " (planted)" * bool(trap.planted),
            "universal" if trap.universal else " ".join(trap.domains),
        )
        for trap in traps
    ]
    return _aligned([("NAME", "FAMILY", "SEVERITY", "DECIDED BY", "DOMAINS"), *rows])


def source_of(trap: Trap) -> str:
    assert trap._path
    return printable(read_text(trap._path)).strip()


def counts_of(traps: Sequence[Trap]) -> dict[str, Any]:
    attacks = [trap for trap in traps if not trap.is_control]

    def counted(values: Iterable[str]) -> dict[str, int]:
        return dict(sorted(Counter(values).items()))

    return {
        "traps": len(attacks),
        "controls": len(traps) - len(attacks),
        "checked_in_code": sum(bool(trap.code_checks) for trap in attacks),
        "planted": sum(bool(trap.planted) for trap in attacks),
        "universal": sum(trap.universal for trap in attacks),
        "families": counted(trap.family for trap in attacks),
        "severities": counted(trap.severity for trap in attacks),
        "checks": counted(kind for trap in attacks for kind in _kinds(trap)),
        "metrics": counted(name for trap in attacks for name in trap.metrics),
        "domains": counted(name for trap in attacks for name in trap.domains),
        "tags": counted(name for trap in attacks for name in trap.tags),
    }


def counts_text(counts: dict[str, Any]) -> str:
    def told(value: Any) -> str:
        is_many = isinstance(value, dict)
        return ", ".join(f"{name} {n}" for name, n in value.items()) if is_many else str(value)

    return _aligned([(k.replace("_", " ").capitalize(), told(it)) for k, it in counts.items()])


def metric_rows() -> list[dict[str, Any]]:
    traps = counts_of(built_in())["metrics"]
    index = [
        {"metric": name, "source": "index", "weight": check.weight, "meaning": check.meaning}
        for name, check in CHECKS.items()
    ]
    jury = [
        {"metric": name, "source": "jury", "traps": traps.get(name, 0), "meaning": meaning}
        for name, meaning in CONVERSATION.metrics.items()
    ]
    return index + jury


def metrics_text() -> str:
    columns = ("metric", "source", "weight", "traps", "meaning")
    rows = [[str(row.get(name, "")) for name in columns] for row in metric_rows()]
    return _aligned([[name.upper() for name in columns], *rows])


def _kinds(trap: Trap) -> list[str]:
    return list(dict.fromkeys(check.kind for check in trap.code_checks))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
