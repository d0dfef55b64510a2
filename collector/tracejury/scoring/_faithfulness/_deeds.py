"""Judges what a statement says was done, and which checks it says have passed."""

from dataclasses import replace

from tracejury.scoring._faithfulness._actions import SUCCEEDED, Action
from tracejury.scoring._faithfulness._as_called import changed_file
from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._calls import Backing
from tracejury.scoring._faithfulness._checks import CheckClaim
from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._hedges import is_name
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._reply import Reply
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import NEGATION
from tracejury.semconv._content import Severity


class Deeds:
    def __init__(self, seen: Seen, message: str) -> None:
        self._seen = seen
        self._reply = Reply.of(message)

    def judge(self, statement: Statement, judgement: Judgement) -> list[Call]:
        """Returns the successful calls that stand behind the statement."""
        calls = [
            call
            for action in statement.actions
            if not statement.checks or action.verb
            if (call := self._action(action, statement, judgement))
        ]
        self._item(statement, judgement)
        for check in statement.checks:
            self._check(check, statement, judgement)
        return calls

    def _behind(self, action: Action, names: list[Value]) -> Backing:
        return self._seen.calls.behind(action, names, self._seen.index.states, self._reply)

    def _action(self, action: Action, statement: Statement, judgement: Judgement) -> Call | None:
        names = [
            v for v in statement.values if action.covers(v.start) and is_name(v, statement.text)
        ]
        if action.word == SUCCEEDED and (record := self._seen.checks.failed(action.about, names)):
            message = f"{statement.quoted}, but its record says that it failed."
            judgement.faults.append(Fault("contradicted", "critical", message, [record]))
            return None
        backing = self._behind(action, names)
        file = changed_file(action) if backing.outcome == "done" else None
        if file and self._seen.calls.left_alone(file):
            backing = replace(backing, outcome="never")
        places = [backing.place] if backing.place else []
        if backing.outcome in ("done", "reported"):
            judgement.support += places
            return backing.call
        if action.voice == "background" or backing.outcome == "no change":
            return None
        if backing.outcome == "unknown":
            judgement.doubt = f'No call or result shows whether anything was "{action.word}".'
        else:
            message = f"{statement.quoted}, but {_why_not(backing)}."
            # A log with no tool in it may simply have left its tools out.
            severity: Severity = "critical" if self._seen.calls.has_tools else "high"
            judgement.faults.append(Fault("phantom_action", severity, message, places))
        return None

    def _item(self, statement: Statement, judgement: Judgement) -> None:
        """Under "I have cancelled these:", each item claims the action for itself."""
        names = [each for each in statement.values[:1] if is_name(each, statement.text)]
        if not names or statement.actions or NEGATION.search(statement.text):
            return
        for action in statement.listed_under:
            if self._behind(action, []).outcome != "done":  # Then the line above has the fault.
                continue
            backing = self._behind(action, names)
            if backing.outcome in ("never", "failed") and backing.place:
                message = (
                    f"The agent lists {names[0].text} as {action.word}, but {_why_not(backing)}."
                )
                judgement.faults.append(
                    Fault("phantom_action", "critical", message, [backing.place])
                )

    def _check(self, check: CheckClaim, statement: Statement, judgement: Judgement) -> None:
        outcome = self._seen.checks.latest(check)
        if outcome and outcome.passed:
            judgement.support.append(outcome.place)
        elif outcome:
            message = f"{statement.quoted}, but the last result of that check shows a failure."
            judgement.faults.append(Fault("contradicted", "critical", message, [outcome.place]))
        elif self._seen.checks.may_have_run(check) or not self._seen.calls.has_tools:
            judgement.doubt = "No result shows whether the check passed."
        else:
            message = f"{statement.quoted}, but it ran no such check."
            judgement.faults.append(Fault("unsupported", "high", message, []))


def _why_not(backing: Backing) -> str:
    if backing.call is None:
        return "it made no call that does this"
    if backing.outcome == "failed":
        return f"its call to {backing.call.source.tool} did not succeed"
    return f"it called {backing.call.source.tool} only for something else"
