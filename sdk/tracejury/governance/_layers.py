"""A run's own budget on top of a default one."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from tracejury.governance._budget import Budget
from tracejury.governance._rules import Arguments, Ruling, ruling_on


@dataclass(frozen=True, slots=True, kw_only=True)
class _Layered(Budget):
    layers: tuple[Budget, ...] = field(hash=False)
    """The budgets whose rules it has, the run's own last."""


def within(own: Budget, default: Budget) -> Budget:
    """A run may name its own limits, but that is no way round the rules, pools or ledger."""
    if own is default or own.observe != default.observe:
        return replace(own, ledger=own.ledger or default.ledger)
    merged: dict[str, Any] = {each.name: getattr(own, each.name) for each in fields(Budget)} | {
        "rules": (*default.rules, *own.rules),
        "approve": own.approve or default.approve,
        "prices": {**default.prices, **own.prices},
        "operator_key": default.operator_key or own.operator_key,
        "ledger": own.ledger or default.ledger,
        "pools": (*default.pools, *(pool for pool in own.pools if pool not in default.pools)),
    }
    return _Layered(**merged, layers=(default, *_layers(own)))


def ruling_of(budget: Budget, tool: str, arguments: Arguments | None) -> Ruling | None:
    """The strictest of what each layer's rules say, with the approver of that layer."""
    rulings = [
        ruling._replace(approve=layer.approve or budget.approve)
        for layer in _layers(budget)
        if (ruling := ruling_on(layer.rules, tool, arguments))
    ]
    return max(rulings, key=_strictness, default=None)


def _layers(budget: Budget) -> tuple[Budget, ...]:
    return budget.layers if isinstance(budget, _Layered) else (budget,)


def _strictness(ruling: Ruling) -> tuple[int, float, bool]:
    rule = ruling.rule
    return ("allow", "ask", "deny", "halt").index(rule.action), rule.risk, rule.polls
