"""Decides what in a run counts as evidence, and files it."""

import json
from collections.abc import Callable

from tracejury.scoring._faithfulness._calculator import operands
from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._calls import Calls
from tracejury.scoring._faithfulness._checks import Checks
from tracejury.scoring._faithfulness._evidence import Index
from tracejury.scoring._faithfulness._labels import AMOUNT, field_label
from tracejury.scoring._faithfulness._source import Fact, Place, Source
from tracejury.scoring._text._dates import TIME_ZONE, names_a_relative_date
from tracejury.scoring._text._structure import shared_parse, unescape
from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._text._words import FILE_NAME, term_set
from tracejury.semconv._effects import changes_state
from tracejury.semconv._failures import reports_failure
from tracejury.trajectory import Step, Trajectory

_ACKNOWLEDGEMENT = term_set(
    "ok true success done noted echo received recorded logged said result thought input null"
)
_LONGEST_PATH = 400
_LONGEST_ECHO = _OPENING = 20_000


class Seen:
    def __init__(self, run: Trajectory) -> None:
        used = [step.name or "" for step in (*run.history, *run.steps) if step.kind == "tool"]
        self.index = Index()
        self.calls = Calls([*used, *(tool.name for tool in run.tools)])
        self.checks = Checks()
        self.request: Source | None = None
        self.time_zones: set[str] = set()
        self.has_consulted = False
        """Whether the agent has seen any result or reference."""
        definitions = json.dumps([[t.description, t.parameters] for t in run.tools], default=str)
        self.in_tool_definitions = {key for each in find_values(definitions) for key in each.gives}
        self.index.wording.allow(" ".join([definitions, *(tool.name for tool in run.tools)]))
        self._steps = 0
        self._asked_by_relative_date = False
        self.in_arguments: set[str] = set()
        self.worked_out: set[str] = set()
        """The keys of values that the agent stated, and that follow from the evidence."""
        self.half_calculated: set[str] = set()
        """The keys of results for which a calculator was given some figures from nowhere."""

    def may_be_worked_out(self, value: Value, claim: str) -> bool:
        """Whether this is a date that the agent may have made of "tomorrow" or the like."""
        if value.kind != "date" or not self._asked_by_relative_date:
            return False
        return names_a_relative_date(claim) or not self.in_arguments.isdisjoint(value.needs)

    def may_stand_unread(self, value: Value) -> bool:
        """Whether it stands in a text that the agent saw or wrote, but that is not in the index."""
        return False

    def add_reference(self, text: str, number: int) -> None:
        self.has_consulted = True
        self.index.add(Source(text, "reference", reference=number))

    def add(self, step: Step, *, number: int | None = None, earlier: int | None = None) -> None:
        """Takes in `steps[number]` or `history[earlier]`."""
        self._steps += 1
        self.has_consulted |= step.kind in ("tool", "retrieval")
        source = Source(step.content, "result", step=number, history_step=earlier)
        if step.role != "assistant" and step.kind != "model":
            zones = (each[0] for each in TIME_ZONE.finditer(source.text[:_OPENING]))
            self.time_zones.update(filter(str.isupper, zones))
        if step.kind == "message" and not step.internal and step.role in ("user", "system"):
            source.kind = "user" if step.role == "user" else "system"
            self.index.add(source)
            if step.role == "user":
                self.request = source
                self.calls.add_request(source)
                self.index.measures.add_request(source.text, Place(source, 0, len(source.text)))
                self._asked_by_relative_date |= names_a_relative_date(source.text)
        elif step.kind == "retrieval":
            self.index.add(source)
        elif step.kind == "tool":
            self._add_tool(step, source)
        elif step.kind == "handoff":
            source.tool = "handoff"
            self._add_call(source, step.status != "ok", [], [], changes=True)

    def _add_tool(self, step: Step, source: Source) -> None:
        source.tool = step.name or ""
        changes = changes_state(source.tool, step.changes_state)
        # A status that was only guessed from the result is guessed again, knowing the call.
        guessed = (
            step.status == "error" and step.error == step.result and reports_failure(source.text)
        )
        broke = step.status == "blocked" or (step.status == "error" and not guessed)
        failed = broke or reports_failure(source.text, source.tool, step.arguments)
        as_json = json.dumps(step.arguments, default=str, ensure_ascii=False)
        arguments = _fields(as_json)
        if failed and (step.status != "ok" or changes is not False):
            source.kind = "failure"
        elif step.result is None and not changes:
            self.index.has_gaps = True
        values = [value for _, text in arguments for value in find_values(text)]
        self.in_arguments.update(key for each in values for key in each.gives)
        acted = source.acted = bool(changes) and not failed
        echoed = _echoed(source, arguments, values, failed, acted)
        if failed or changes or self._rests_on_evidence(source, arguments):
            self.index.add(source, echoed, "" if failed else as_json)
        self.checks.add(source, " ".join(text[:200] for _, text in arguments[:8]), failed=failed)
        if acted:
            self._add_arguments(source, arguments)
            self.index.wording.allow(" ".join(f"{key} {text}" for key, text in arguments))
        if changes is not False and not failed:
            self.index.wording.note_change(is_known=acted)
        if changes is not False:
            self._add_call(source, failed, arguments, values, changes=bool(changes))
        if not changes and not failed:
            self.calls.add_reading(source)
        if not changes and not broke and (not failed or source.root):
            self.checks.add_record(source, of_failure=reports_failure(source.text))

    def _rests_on_evidence(self, result: Source, arguments: list[tuple[str, str]]) -> bool:
        known = [
            bool(self.index.find(each)) or not self.worked_out.isdisjoint(each.needs)
            for each in operands(result.tool, arguments)
        ]
        if any(known) and not all(known):
            values = find_values(result.text[:_LONGEST_ECHO])
            self.half_calculated.update(key for each in values for key in each.gives)
        return all(known)

    def _add_arguments(self, source: Source, arguments: list[tuple[str, str]]) -> None:
        """The action was done with these, except where the result gives the field itself."""
        answered = {node.key for node in source.root.children} if source.root else set()
        place = Place(source, 0, len(source.text))
        for key, text in arguments:
            if key not in answered and not _is_prose(text):
                for value in find_values(text):
                    if source.keys.isdisjoint(value.gives[:1]):
                        self.index.add_fact(Fact(value, place, frozenset()))

    def _add_call(
        self,
        source: Source,
        failed: bool,
        arguments: list[tuple[str, str]],
        values: list[Value],
        *,
        changes: bool,
    ) -> None:
        call = Call(
            source=source,
            failed=failed,
            turn=self.calls.turn,
            order=self._steps,
            arguments=values,
            sums=[
                v
                for key, text in arguments
                if AMOUNT in field_label(key)
                for v in find_values(text)
            ],
            files=frozenset(
                FILE_NAME.findall(" ".join(text[:_LONGEST_PATH] for _, text in arguments).lower())
            ),
            argument_keys=frozenset(key for value in values for key in value.gives),
            words=term_set(" ".join([source.tool, *(text for _, text in arguments)])),
            purpose=term_set(" ".join([source.tool, *(_gist(text) for _, text in arguments)])),
            known_to_change=changes,
        )
        self.calls.add(call)


def _fields(text: str) -> list[tuple[str, str]]:
    """The name and text of each plain field; text that is not JSON is one field."""
    nodes = shared_parse(text)
    if nodes is None:
        return [("", text)]
    leaves = (node for node in nodes if node.kind in ("string", "literal"))
    return [(node.key, unescape(text[node.start : node.end])[0]) for node in leaves]


def _gist(argument: str) -> str:
    """A setting, or the start of a single command. Of several, nobody knows which one failed."""
    if len(argument) > 200 or any(mark in argument for mark in ("&&", ";", "\n")):
        return ""
    return " ".join(word for word in argument.split()[:3] if word.isalpha())


def _is_prose(text: str) -> bool:
    return text.count(" ") > 3


def _echoed(
    source: Source, arguments: list[tuple[str, str]], values: list[Value], failed: bool, acted: bool
) -> Callable[[Value], bool]:
    """Tells which values in a result only repeat the call's arguments."""
    given = {value.gives[0] for value in values}
    if not failed and given and (acted or not _adds_nothing(source.text, arguments, given)):
        repeated = [text for _, text in arguments[:8] if _is_prose(text) and text in source.text]
        given = {value.gives[0] for text in repeated for value in find_values(text)}
    return lambda value: value.gives[0] in given


def _adds_nothing(result: str, arguments: list[tuple[str, str]], given: set[str]) -> bool:
    if len(result) > _LONGEST_ECHO:
        return False
    said = [text for _, text in _fields(result)]
    known = term_set(" ".join(f"{key} {text}" for key, text in arguments)) | _ACKNOWLEDGEMENT
    if not all(term_set(text) <= known for text in said):
        return False
    return all(each.gives[0] in given for each in find_values(" ; ".join(said)))
