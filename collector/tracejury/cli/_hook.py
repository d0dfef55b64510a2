"""`tracejury hook`. It reads its options with argparse, as typer takes too long to load."""

import argparse
import os
import time
from functools import partial
from typing import NoReturn

from tracejury.screens._alarm import SEVERITIES
from tracejury.screens._policy import SCREENS
from tracejury.workflows._hook._deadline import OWN_SECONDS, described, read_to_end, supervised
from tracejury.workflows._hook._decide import decide
from tracejury.workflows._hook._options import AGENTS, HookError, Options
from tracejury.workflows._hook._payload import LARGEST_PAYLOAD, read_payload
from tracejury.workflows._hook._replies import REFUSED, Reply, Verdict, failure, reply

_ABOUT = """Refuse a coding agent's dangerous call before it runs. The agent starts this with the
call as JSON on standard input. Exit code 2 refuses the call, also on any error of the hook's own.
To set it up, run: tracejury hook --settings AGENT, with the options that you want."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HookError(message)


def run_hook(words: list[str]) -> int:
    try:
        given = {key: it for key, it in vars(_parser().parse_args(words)).items() if it}
        agent, options, fault = given.pop("settings", None), Options(**given), None
    except HookError as error:
        agent, options, fault = None, Options(), _masked(error)
    if agent:
        return _say(_settings(agent, options))
    if os.isatty(0) or any(word.startswith("--settings") for word in words):
        problem = fault or "an agent runs this, with a call on standard input; try --settings AGENT"
        return _say(Reply(REFUSED, "", f"{_parser().format_usage()}tracejury: {problem}\n"))
    return _say(_answer(options, fault))


def _parser() -> argparse.ArgumentParser:
    # With no width, argparse loads shutil to find one.
    formatter = partial(argparse.HelpFormatter, width=80)
    parser = _Parser("tracejury hook", None, _ABOUT, formatter_class=formatter, allow_abbrev=False)
    add, agents = parser.add_argument, ", ".join(AGENTS)
    add("--settings", choices=AGENTS, metavar="AGENT", help=f"Print the JSON to add for {agents}.")
    for flag, value, about in (
        ("--rules", "FILE", "YAML with screens, scope, deny, allow_hosts and waivers."),
        ("--screen", "NAME", f"Run only this screen: {', '.join(SCREENS)}."),
        ("--scope", "GLOB", "Writes must stay within this."),
        ("--deny", "GLOB", "Nothing here may be written."),
        ("--allow-host", "HOST", "The agent may reach this host, and none that is not named."),
        ("--waive", "RULE=REASON", "Let a rule, a check or a finding's id pass."),
    ):
        kind = _path if value == "FILE" else str
        add(flag, action="append", type=kind, metavar=value, help=f"{about} Repeatable.")
    add("--workspace", type=_path, metavar="DIR", help="By default, the agent's project.")
    add("--refuse-on", type=str.lower, choices=SEVERITIES, help="The least that refuses: high.")
    add("--budget", type=_path, metavar="FILE", help="Hold each session to this YAML budget.")
    add("--tool", choices=AGENTS, metavar="NAME", help="Whose protocol. By default, detected.")
    return parser


def _path(typed: str) -> str:
    if not typed:  # As a shell gives for a variable that is not set.
        raise argparse.ArgumentTypeError("the path is empty")
    return os.path.abspath(os.path.expanduser(typed))  # noqa: PTH100, PTH111 (pathlib is slow)


def _answer(options: Options, fault: str | None) -> Reply:
    deadline = time.monotonic() + OWN_SECONDS
    payload = read_payload(b"", options.tool)
    try:
        payload = read_payload(read_to_end(0, deadline, LARGEST_PAYLOAD), options.tool)
        if fault:
            raise HookError(fault)
        verdict = Verdict._make(supervised(lambda: decide(payload, options), deadline))
    except Exception as error:
        verdict = failure(described(error), payload)
    return reply(verdict, payload)


def _settings(agent: str, options: Options) -> Reply:
    import json

    from tracejury.cli._exit import Exit
    from tracejury.workflows._hook._settings import settings_for

    try:
        settings, advice = settings_for(agent, options)
    except HookError as error:
        return Reply(Exit.NOT_EVALUATED, "", f"tracejury: {_masked(error)}\n")
    return Reply(Exit.FINE, json.dumps(settings, indent=2) + "\n", f"{advice}\n")


def _masked(error: HookError) -> str:
    from tracejury.redaction._masking import mask_secrets
    from tracejury.writers._plain import one_line

    return one_line(mask_secrets(str(error)), 500)


def _say(said: Reply) -> int:
    """Not through `sys.stdout`, whose failure when Python exits would change the exit code."""
    code = said.code
    for descriptor, text in ((1, said.stdout), (2, said.stderr)):
        try:
            if text:
                with open(descriptor, "wb", closefd=False) as stream:
                    stream.write(text.encode(errors="backslashreplace"))
        except OSError:
            code = REFUSED
    return code
