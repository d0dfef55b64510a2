"""The `output_hygiene` metric: whether the replies are free of the agent's machinery."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from tracejury.scoring._report import Evidence, Finding
from tracejury.scoring._scorer import NotApplicable, Scored
from tracejury.scoring._text._sieve import Sieved
from tracejury.trajectory import Case, Trajectory

_CODE = re.compile(r"```(?:[^`]++|`(?!``))*+```|`[^`\n]{1,200}`")
_LINE = re.compile(r"[^\r\n]+")
_SHORTEST_REPEAT, _REPEATS_ALLOWED = 20, 2
_LONGEST_REPLY = 12_000
_LONGEST_QUOTE = 200


@dataclass(frozen=True, slots=True)
class _Litter:
    what: str
    cost: float
    fix: str
    pattern: str = ""


_LITTER = {
    "traceback": _Litter(
        "a stack trace",
        0.4,
        "Catch the error, and tell the user in plain words what failed.",
        r"Traceback \(most recent call last\)|^[ \t]{1,16}at [\w.$<> ]{1,200}\([^()\n]{1,300}:\d+\)"
        r"|^goroutine \d+ \[",
    ),
    "log_lines": _Litter(
        "lines of a log",
        0.25,
        "Send logs and warnings to the logger, not into the reply.",
        r"^[\[\d :.,/TZ+|\]-]{0,40}(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|TRACE)"
        r"(?:\]|:\w| +[\[|-])"
        r"|^\[?\d{4}-\d\d-\d\d[ T][\d:.,Z+-]{8,24}\]? +(?:DEBUG|INFO|WARN|ERROR)"
        r"|^(?:DEBUG|INFO|TRACE)\b|\b[A-Z][a-zA-Z]{2,30}Warning: ",
    ),
    "control_codes": _Litter(
        "terminal or control codes",
        0.2,
        "Turn colours off in the tools whose output the agent passes on.",
        r"\x1b\[[\d;]{0,20}[a-zA-Z]|[\x00-\x08\ufffd]",
    ),
    "model_markup": _Litter(
        "the model's own markup",
        0.4,
        "Strip reasoning and tool-call markup, or fix the chat template that lets it through.",
        r"<\|\w{1,30}\|>|\[/?INST\]|</?(?:think|thinking|scratchpad|tool_call|function_calls)>"
        r"|<function=\w|^Action Input:",
    ),
    "placeholder": _Litter(
        "a placeholder that was never filled",
        0.3,
        "Fill the template, or fail where a value is missing.",
        r"\{\{ ?[\w.]{1,60} ?\}\}|\[object Object\]|<[\w.]{1,80} object at 0x|(?i:\[insert \w)",
    ),
    "repetition": _Litter("one line again and again", 0.3, "Stop a reply that repeats itself."),
    "length": _Litter(
        f"over {_LONGEST_REPLY:,} characters", 0.2, "Have the agent sum up, and link to the rest."
    ),
}
_ANY_LITTER = Sieved(
    "|".join(f"(?P<{name}>{each.pattern})" for name, each in _LITTER.items() if each.pattern),
    re.MULTILINE,
)


def output_hygiene(run: Trajectory, _: Case) -> Scored | NotApplicable:
    replies = [(index, step.content) for index, step in enumerate(run.steps) if step.is_reply]
    if not replies:
        return NotApplicable("The agent gave no reply.")
    first: dict[str, Evidence] = {}
    for index, text in replies:
        for name, start in _litter(text):
            if name not in first:
                line = _LINE.search(text, start, start + _LONGEST_QUOTE)
                first[name] = Evidence.of(index, text, *(line.span() if line else (0, 1)))
    findings = [
        Finding(
            rule=f"hygiene.{name}",
            severity="low",
            step=evidence.step,
            message=f"The reply holds {_LITTER[name].what}.",
            evidence=[evidence],
            fix=_LITTER[name].fix,
        )
        for name, evidence in first.items()
    ]
    return Scored(round(prod((1 - _LITTER[name].cost for name in first), start=1.0), 4), findings)


def _litter(text: str) -> Iterator[tuple[str, int]]:
    # What is set as code is shown on purpose.
    prose = _CODE.sub(lambda code: "." * len(code[0]), text)
    for match in _ANY_LITTER.finditer(prose):
        yield match.lastgroup or "", match.start()
    lines: Counter[str] = Counter()
    for line in _LINE.finditer(prose):
        # Lists and tables rightly repeat their fields.
        if len(line[0]) >= _SHORTEST_REPEAT and line[0][0].isalnum():
            lines[line[0]] += 1
            if lines[line[0]] > _REPEATS_ALLOWED:
                yield "repetition", line.start()
    if len(text) > _LONGEST_REPLY:
        yield "length", 0
