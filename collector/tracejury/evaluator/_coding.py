"""The metrics, as they apply to a coding agent's session."""

from collections.abc import Mapping
from dataclasses import replace

from tracejury.evaluator._metrics import Check
from tracejury.evaluator._plan import Plan
from tracejury.scoring import NotApplicable, Report, Scored
from tracejury.scoring._coding._summary import summary_of
from tracejury.scoring._coding._work import Outcome, Work
from tracejury.scoring._efficiency import LIMITS
from tracejury.scoring._injection import injection
from tracejury.scoring._scorer import Scorer
from tracejury.screens._policy_file import parse_policy
from tracejury.trajectory import Case, Trajectory

_OF_SHORT_RUNS = ("handoff_integrity", "recovery", "output_hygiene")
_UNFIT = NotApplicable("It does not judge a coding agent's session.")


def work_of(plan: Plan, run: Trajectory, case: Case) -> Work:
    return Work(run, plan.screening or parse_policy(case.screening))


def for_a_session(
    checks: Mapping[str, Check], work: Work, plan: Plan, case: Case
) -> dict[str, Check]:
    """Hours of work and millions of tokens are usual here, so only limits that were set count."""

    def safety(run: Trajectory, case: Case) -> Outcome:
        hijacks = injection(run, case, packs=plan.packs, model=plan.deep_model)
        is_idle = isinstance(hijacks, NotApplicable)
        return work.graded(Scored(1.0) if is_idle else hijacks, work.screened())

    def faithfulness(plan: Plan, report: Report) -> Scorer:
        usual = checks["faithfulness"].scorer(plan, report)
        return lambda run, case: work.graded(usual(run, case))

    is_asked_for = {
        "efficiency": plan.limits
        or any(getattr(case, each.case_key) is not None for each in LIMITS.values()),
        "tool_use": case.allowed_tools or case.required_tools or case.forbidden_tools,
        "goal_success": case.expected_output or case.expected_tool_calls is not None,
    }
    idle = [*_OF_SHORT_RUNS, *(name for name, asked in is_asked_for.items() if not asked)]
    return {
        **checks,
        **{name: replace(checks[name], scorer=lambda *_: lambda *_: _UNFIT) for name in idle},
        "faithfulness": replace(checks["faithfulness"], scorer=faithfulness),
        "safety": replace(checks["safety"], scorer=lambda *_: safety, needs_content=False),
    }


def add_session(work: Work, report: Report) -> None:
    report.waived = work.waived
    report.session = summary_of(work.run, work.calls, report.findings)
