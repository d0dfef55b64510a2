"""A session's calls, screened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tracejury.scoring._report import Finding, WaivedFinding
from tracejury.scoring._scorer import GRADES, Failed, NotApplicable, Scored
from tracejury.screens._alarm import Alarm
from tracejury.screens._call import Call
from tracejury.screens._content import message_alarms
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy
from tracejury.screens._screen import screen
from tracejury.screens._tools import deeds_of
from tracejury.screens._waivers import Shown, brief, shown, waiving_reason
from tracejury.trajectory import Step, Trajectory

Outcome = Scored | NotApplicable | Failed


def call_of(step: Step, workspace: str | None, *, is_local: bool = False) -> Call:
    place, tool = Place.of(workspace, step.folder), step.name or ""
    place = place.on_this_machine() if is_local else place
    deeds = deeds_of(tool, step.arguments, place)
    return Call(tool, step.arguments, step.result or "", place, deeds)


class Work:
    def __init__(self, run: Trajectory, policy: Policy) -> None:
        self.run, self._policy = run, policy
        self.waived: list[WaivedFinding] = []

    @cached_property
    def calls(self) -> dict[int, Call]:
        """By their steps."""
        return {
            at: call_of(step, self.run.workspace, is_local=self._policy.is_local)
            for at, step in enumerate(self.run.steps)
            if step.kind == "tool"
        }

    def screened(self) -> list[Finding]:
        findings = []
        for at, place, alarm in self._alarms():
            words = shown(alarm, place)
            where = f" ({words.path})" if words.path else ""
            finding = Finding(
                rule=alarm.rule,
                severity=alarm.severity,
                step=at,
                message=f"{brief(alarm.message).removesuffix('.')}{where}: {words.match}",
                fix=alarm.fix,
            )
            findings += self._standing(finding, words)
        return findings

    def graded(self, outcome: Outcome, screened: Sequence[Finding] = ()) -> Outcome:
        """The gravest finding that stands sets the score, so a long session cannot dilute it."""
        findings = [*screened, *(it for each in outcome.findings for it in self._named(each))]
        if isinstance(outcome, Failed) or (isinstance(outcome, NotApplicable) and not findings):
            return replace(outcome, findings=findings)
        score, reason = min(
            ((GRADES[it.severity], it.rule) for it in findings), default=(1.0, None)
        )
        return Scored(
            score, findings, outcome.claims, reason and f"The gravest finding is {reason}."
        )

    def _alarms(self) -> Iterator[tuple[int, Place, Alarm]]:
        place = Place.of(self.run.workspace)
        for at, step in enumerate(self.run.steps):
            if call := self.calls.get(at):
                yield from ((at, call.place, alarm) for alarm in screen(call, self._policy))
            elif step.role and step.text:
                # Only the user's own words and the agent's: the rest is the program's.
                role = "assistant" if step.internal else step.role
                for name in self._policy.screens if role != "system" else ():
                    yield from ((at, place, it) for it in message_alarms(name, role, step.text))

    def _named(self, finding: Finding) -> list[Finding]:
        """A verifier's finding, which can then be waived as a screen's can."""
        check = finding.rule.rpartition(".")[2]
        alarm = Alarm(finding.rule, check, finding.severity, finding.message, "", "")
        return self._standing(finding, shown(alarm, Place.of(None)))

    def _standing(self, finding: Finding, words: Shown) -> list[Finding]:
        source = None if finding.step is None else self.run.steps[finding.step].source
        source = source and brief(source)
        named = {"id": words.id, "check": words.check, "match": words.match, "source": source}
        finding = finding.model_copy(update=named | {"path": words.path or None})
        if (reason := waiving_reason(words, self._policy)) is None:
            return [finding]
        self.waived.append(WaivedFinding(**dict(finding), reason=reason))
        return []
