"""The options that `session` and `watch` share."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracejury.cli._checking import Command, with_plan
from tracejury.cli._options import Db, Url
from tracejury.cli._output import Outcome, complain
from tracejury.cli._plan_options import JURY_OPTIONS, MODEL_OPTIONS, option
from tracejury.screens._policy import SCREENS

if TYPE_CHECKING:
    from tracejury.workflows._coding._options import Job

Source = Annotated[
    str | None,
    typer.Argument(help="A transcript, or a file of events. By default, the workspace's latest."),
]

_source, _screen, _jury = (partial(option, panel) for panel in ("Source", "Screens", "Jury"))
_OF_THE_POLICY = {
    "rules": _screen(list[str], "--rules", "FILE", "Any of these options, and waivers, in YAML."),
    "screens": _screen(list[str], "--screen", "NAME,...", f"Only these of {', '.join(SCREENS)}."),
    "scope": _screen(list[str], "--scope", "GLOB", "Where the agent may write."),
    "deny": _screen(list[str], "--deny", "GLOB", "Where it may not."),
    "allow_hosts": _screen(list[str], "--allow-host", "HOST", "A host that it may reach."),
    "waive": _screen(
        list[str], "--waive", "RULE=REASON", "Set aside a finding by its id, check or rule."
    ),
}
_OF_THE_JOB = {
    "workspace": _source(
        Path,
        "--workspace",
        "DIR",
        "Where the agent works. By default, the transcript's own folder, or this one.",
    ),
    "tool": _source(str, "--tool", "NAME", "claude-code, codex, cursor, events or git."),
    "from_git": _source(bool, "--from-git", None, "Screen the working tree's changes."),
    "base": _source(str, "--base", "COMMIT", "With --from-git: the changes since this commit."),
    "assess": _jury(str, "--assess", "auto|never|always", "Whether a jury sits; auto by default."),
    "db": Db,
    "url": Url,
}


def with_screening(command: Command) -> Command:
    """The command gets them as `options`, for `make_job`."""
    of_the_plan = ("patterns", *JURY_OPTIONS, *MODEL_OPTIONS)
    return with_plan(command, of_the_plan, _OF_THE_JOB | _OF_THE_POLICY)


def make_job(
    source: str | None,
    options: dict[str, Any],
    outcome: Outcome,
    escalate_on: str,
    **narrating: bool,
) -> "Job":
    from dataclasses import replace

    from tracejury.evaluator._options import make_plan
    from tracejury.evaluator._usage import UsageError
    from tracejury.screens._policy_file import PolicyError, make_policy
    from tracejury.workflows._coding._options import Job, chosen

    rules, own = ({name: options.pop(name) for name in it} for it in (_OF_THE_POLICY, _OF_THE_JOB))
    try:
        policy = make_policy(**{key: it or () for key, it in rules.items()})
    except PolicyError as error:
        raise UsageError(str(error)) from error
    for warning in policy.warnings():
        complain(warning)
    told = chosen(own["tool"], own["assess"] or "auto", escalate_on, from_git=bool(own["from_git"]))
    told.update(narrating)
    return Job(
        replace(make_plan(**options), screening=policy._replace(is_local=True)),
        outcome.problem,
        complain,
        source,
        workspace=own["workspace"] and Path(os.path.normpath(own["workspace"].absolute())),
        base=own["base"],
        db=own["db"],
        url=own["url"],
        **told,
    )
