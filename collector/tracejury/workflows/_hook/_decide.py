"""The verdict on one event, from the screens and then the budget."""

from tracejury.workflows._hook._deadline import described
from tracejury.workflows._hook._options import Options
from tracejury.workflows._hook._payload import Payload
from tracejury.workflows._hook._replies import Verdict, failure

_ADVICE = "Do not try another way to the same effect. If the task needs it, tell the user."


def decide(payload: Payload, options: Options) -> Verdict:
    if payload.moment == "other" or (payload.moment == "after" and not options.budget):
        return Verdict()
    try:
        return _decide(payload, options)
    except Exception as error:
        return failure(described(error), payload)


def _decide(payload: Payload, options: Options) -> Verdict:
    tool, arguments = payload.call()
    lines = []
    if payload.moment == "before":
        from tracejury.workflows._hook._screening import objections

        lines = objections(tool, arguments, payload, options)
    verdict = Verdict()
    if options.budget:
        from tracejury.workflows._hook._budgeting import spend

        verdict = _masked(spend(options.budget, tool, arguments, payload, bool(lines)))
    if not lines:
        return verdict
    of_budget = [verdict.reason] if verdict.reason and verdict.outcome != "ask" else []
    reason = "\n".join(["tracejury refused this call:", *lines, *of_budget, _ADVICE])
    return Verdict("halt" if verdict.outcome == "halt" else "refuse", reason)


def _masked(verdict: Verdict) -> Verdict:
    if not verdict.reason:
        return verdict
    from tracejury.redaction._masking import SECRETS_AND_PERSONAL

    return verdict._replace(reason=" ".join(SECRETS_AND_PERSONAL.text(verdict.reason).split()))
