"""`tracejury compare-judges`."""

from collections import Counter
from functools import partial
from typing import Any

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._exit import Exit, worst
from tracejury.cli._options import All, CaseFile, Db, Format, OutputFormat, Url
from tracejury.cli._output import Outcome, complain, print_block, print_json, stdout
from tracejury.cli._plan_options import MODEL_OPTIONS


@partial(with_plan, only=("verifier", "entailment_model", *MODEL_OPTIONS))
def compare_judges(
    options: dict[str, Any],
    names: selecting.Names = None,
    case: CaseFile = None,
    output: Format = OutputFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Show a plain "is this good?" judge beside the faithfulness verifier.

    Exits 0 whatever they find, and 3 if one of them could not judge a run.
    """
    names = selecting.require_a_source(names, db, url)
    from tracejury.cli._progress import progress_bar
    from tracejury.evaluator._options import make_plan
    from tracejury.readers import read_case
    from tracejury.workflows._comparison import compare
    from tracejury.workflows._comparison_text import comparison_text, tally_text
    from tracejury.workflows._runs import Runs

    plan = make_plan(checks="faithfulness", **options)
    if plan.llm is None:
        raise typer.BadParameter("name the plain judge's model with --llm or TRACEJURY_LLM")
    expected = read_case(case) if case else None
    outcome = Outcome()
    agreements: Counter[bool | None] = Counter()
    selection = selecting.selection(agent, agent_version, env, since)
    runs = Runs(names, outcome.problem, on_note=complain, db=db, url=url, selection=selection)
    with runs, progress_bar("Comparing") as advance:
        for found in runs:
            comparison = compare(plan, plan.llm, found.trajectory, expected)
            if output is OutputFormat.JSON:
                print_json(comparison.model_dump(mode="json"))
            else:
                print_block(comparison_text(comparison, found.trajectory, whole=whole))
            agreements[comparison.agree] += 1
            if comparison.judge.verdict == "error" or comparison.verifier.verdict == "incomplete":
                outcome.codes.add(Exit.NOT_EVALUATED)
            advance(found.share)
    if output is OutputFormat.TEXT and agreements.total() > 1:
        stdout.print(tally_text(agreements))
    raise typer.Exit(worst(outcome.codes))
