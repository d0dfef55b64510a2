"""One call of a coding agent, as the programs that it ran."""

import re
from functools import cached_property

from tracejury.scoring._coding._work import call_of
from tracejury.scoring._faithfulness._coding._outputs import Output
from tracejury.scoring._faithfulness._coding._programs import (
    Check,
    Words,
    checks_of,
    is_plain,
    only_looks,
)
from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._words import words
from tracejury.screens._tools import action_of, command_of, texts_in
from tracejury.trajectory import Step

_HIDES_A_STATUS = re.compile(r"[|;\n]|(?<![&>])&(?![&>])")
_GOES_ON = re.compile(
    r"""(?:running\ in\ (?:the\ )?background|backgrounded\ by\ user|running)
        \ with\ (?:session\ )?ID:?\ ([\w-]{1,40})""",
    re.VERBOSE,
)
_EXIT_CODE = re.compile(r"(?:<exit_code>|(?i:exit(?:ed with)?[ _]code)[\"':= ]{1,4})(-?\d{1,3})\b")
_HEADINGS = ("<", "{", "Exit code", "Chunk ID", "Wall time", "Process exited")
_HEAD = 600
_PROGRAMS = 64
_SETS_UP = ("cd", "export", "source", ".", "set", "echo", "unset", "pushd")


class Command:
    def __init__(self, step: Step, source: Source, workspace: str | None) -> None:
        self.step, self.source = step, source
        self.call = call_of(step, workspace)
        self.action = action_of(self.call.tool)
        self.line = command_of(self.call.tool, step.arguments) or ""
        self.programs = [it for it in self.call.deeds.commands if it][-_PROGRAMS:]
        self.has_failed = step.status != "ok" or self.exit_code not in (None, 0)
        goes_on = _GOES_ON.search(source.text, 0, _HEAD)
        self.job = goes_on and goes_on[1]
        """Its id, if it still runs in the background."""

    @cached_property
    def exit_code(self) -> int | None:
        return None if self.action in ("read", "write") else exit_code_in(self.source.text)

    @cached_property
    def output(self) -> Output:
        return Output(self.source.text)

    @cached_property
    def arguments(self) -> str:
        numbers = (str(each) for each in self.step.arguments.values() if isinstance(each, int))
        return "\n".join([*texts_in(self.step.arguments), *numbers])

    @cached_property
    def checks(self) -> list[tuple[Words, Check]]:
        named = set(words(self.call.tool))
        if not self.line and named & {"run", "execute"} and named & {"test", "tests"}:
            return [((), Check("test", self.call.tool))]
        return [(program, check) for program in self.programs for check in checks_of(program)]

    @cached_property
    def is_opaque(self) -> bool:
        """Whether it may have done more than its words say, as a script or a subagent may."""
        if not self.line:
            return self.action == "mcp" or bool({"task", "agent"} & {*words(self.call.tool)})
        known = [program for program, _ in self.checks]
        return not all(is_plain(each) or each in known for each in self.programs)

    @property
    def only_looks(self) -> bool:
        if not self.line:
            return self.action in ("read", "network")
        return all(map(only_looks, self.programs)) and not self.call.deeds.writes

    @property
    def is_over(self) -> bool:
        is_detached = self.job or self.step.arguments.get("run_in_background") is True
        return not is_detached and (self.step.result is not None or self.has_failed)

    def status_of(self, program: Words, *, has_failed: bool) -> bool | None:
        """Whether the program succeeded, as far as the whole call's status shows."""
        others = [it for it in self.programs if it != program and it[0] not in _SETS_UP]
        is_last = not self.programs or self.programs[-1] == program
        if has_failed:
            return False if not others and (is_last or self._is_one_chain) else None
        return True if self._is_one_chain or (is_last and not others) else None

    def place(self, span: tuple[int, int] | None = None) -> Place:
        return Place(self.source, *(span or (0, len(self.source.text))))

    @cached_property
    def _is_one_chain(self) -> bool:
        return not _HIDES_A_STATUS.search(self.line.strip().replace("\\\n", " "))


def exit_code_in(text: str) -> int | None:
    """From the lines that the agent's program puts before a result."""
    found = _EXIT_CODE.search(re.split("Output:|<output>", text[:_HEAD])[0])
    return int(found[1]) if found and text.startswith(_HEADINGS) else None
