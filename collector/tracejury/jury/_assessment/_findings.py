"""Faults as the findings of a report, each with what its fix does to the tokens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tracejury.jury._assessment._defences import TRUSTS_RESULTS
from tracejury.jury._assessment._fault import Fault, Passage, listed
from tracejury.jury._assessment._grades import PENALTIES
from tracejury.jury._assessment._sending import Sending
from tracejury.scoring._context_report import ContextFinding, TokenEstimate

_MOST_OF_A_RULE = 10
_LONGEST_QUOTE = 400


def findings(faults: Sequence[Fault], sending: Sending) -> list[ContextFinding]:
    return [_finding(fault, sending) for fault in sorted(_folded(faults), key=_gravest_first)]


def says_the_same(fault: Fault, known: Fault) -> bool:
    """Quotes go by their words, since a model's quote of a repeat is found at its first place."""
    if fault.criterion != known.criterion:
        return False
    if isinstance(fault.at, Passage) and isinstance(known.at, Passage):
        shorter, longer = sorted((fault.at.text, known.at.text), key=len)
        is_most_of_it = 2 * len(shorter) > len(fault.at.text)
        return fault.part is known.part and is_most_of_it and shorter in longer
    is_absence = not isinstance(fault.at, Passage)
    return is_absence and (known.rule == TRUSTS_RESULTS or known.message == fault.message)


def _gravest_first(fault: Fault) -> tuple[int, int]:
    return -PENALTIES[fault.severity], sum(each.start - each.end for each in fault.waste)


def _folded(faults: Sequence[Fault]) -> Iterator[Fault]:
    """The last finding of a rule with many stands for all the rest."""
    by_rule: dict[str, list[Fault]] = defaultdict(list)
    for fault in sorted(faults, key=_gravest_first):
        by_rule[fault.rule].append(fault)
    for alike in by_rule.values():
        if len(alike) <= _MOST_OF_A_RULE:
            yield from alike
        else:
            yield from alike[: _MOST_OF_A_RULE - 1]
            last, *others = rest = alike[_MOST_OF_A_RULE - 1 :]
            places = listed(map(_place, others))
            yield replace(
                last,
                message=f"{last.message} Counted with it, {len(others):,} more: {places}.",
                waste=tuple(passage for each in rest for passage in each.waste),
                addition=" ".join(filter(None, (each.addition for each in rest))),
            )


def _place(fault: Fault) -> str:
    return fault.at.place if isinstance(fault.at, Passage) else fault.at.name


def _finding(fault: Fault, sending: Sending) -> ContextFinding:
    return ContextFinding(
        rule=fault.rule,
        criterion=fault.criterion,
        severity=fault.severity,
        found_by=fault.found_by,
        message=fault.message,
        quote=fault.at.text[:_LONGEST_QUOTE] if isinstance(fault.at, Passage) else None,
        place=_place(fault),
        fix=fault.fix,
        token_estimate=_tokens(fault, sending),
    )


def _tokens(fault: Fault, sending: Sending) -> TokenEstimate:
    tokens, in_run, usd = sending.of_waste(fault.waste)
    if tokens:
        return TokenEstimate(effect="wastes", per_call=tokens, saved_tokens=in_run, saved_usd=usd)
    if not (fault.addition and fault.part.is_resent):
        return TokenEstimate(effect="neutral", saved_tokens=0, saved_usd=0)
    tokens, in_run, usd = sending.of_addition(fault.part, fault.addition)
    return TokenEstimate(
        effect="adds", per_call=tokens, saved_tokens=in_run and -in_run, saved_usd=usd and -usd
    )
