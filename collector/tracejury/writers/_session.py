"""A coding agent's session for the terminal."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rich.text import Text

from tracejury.scoring._report import Finding, Report
from tracejury.scoring._session_report import Action, Intent, Session, Use
from tracejury.screens._alarm import gravest_first
from tracejury.writers._plain import counted, one_line
from tracejury.writers._scorecard import VERDICT_STYLES, cost_line, jury_lines
from tracejury.writers._styles import EXCERPT, MOST_LISTED, SEVERITY_STYLES

_MOST_FINDINGS, _MOST_REQUESTS = 20, 10
_TARGET = 90


def session_text(report: Report, *, whole: bool = False) -> Text:
    """The gravest findings, the commonest names and the latest requests, unless `whole`."""
    session = report.session or Session(agent="")
    headline = Text.assemble(
        (report.verdict.upper(), f"bold {VERDICT_STYLES[report.verdict]}"),
        f"  {counted(len(report.findings), 'finding')}  ",
        (one_line(f"{session.agent} session {report.run_id}", EXCERPT), "dim"),
    )
    lines = [headline, Text(f"  {_totals(session)}")]
    if report.verdict == "incomplete":  # The others' reasons are the findings, or the jury's.
        lines += [Text(f"  {one_line(reason)}") for reason in report.reasons]
    sections = {
        "Findings": _findings(report, whole=whole),
        "Access": _access(session, whole=whole),
        "Requests": _requests(session, report.findings, whole=whole),
    }
    for title, section in sections.items():
        if body := list(section):
            lines += [Text(), Text(title, "bold"), *body]
    if closing := list(_of_the_model(report)):
        lines += [Text(), *closing]
    return Text("\n").join(lines)


def news_text(report: Report) -> Text:
    """What `watch` has to tell as it goes."""
    findings = (line for finding in report.findings for line in _finding(finding))
    return Text("\n").join([*findings, *_of_the_model(report)])


def _totals(session: Session) -> str:
    facts = [counted(session.tool_calls, "tool call")]
    usage = session.usage
    if usage and usage.input_tokens is not None and usage.output_tokens is not None:
        cached = f" ({usage.cache_read_tokens:,} cached)" if usage.cache_read_tokens else ""
        facts.append(f"{usage.input_tokens:,} tokens in{cached} and {usage.output_tokens:,} out")
    else:
        facts.append("tokens unknown")
    cost = usage.cost_usd if usage else None
    facts.append("cost unknown" if cost is None else f"${cost:.{2 if cost >= 1 else 4}f}")
    return ", ".join(facts) + (f", in {one_line(session.workspace)}" if session.workspace else "")


def _findings(report: Report, *, whole: bool) -> Iterator[Text]:
    gravest = gravest_first(report.findings)
    for finding in gravest if whole else gravest[:_MOST_FINDINGS]:
        yield from _finding(finding)
    yield from _more(len(gravest) - _MOST_FINDINGS, "  ", whole=whole)
    for each in report.waived if whole else report.waived[:MOST_LISTED]:
        told = f"  waived {each.rule} at step {each.step}: {each.match} ({each.reason})"
        yield Text(f"  {one_line(told, 2 * EXCERPT)}", "dim")
    yield from _more(len(report.waived) - MOST_LISTED, "  ", whole=whole)


def _finding(finding: Finding) -> Iterator[Text]:
    check = "" if finding.rule.endswith(f".{finding.check}") else finding.check or ""
    where = [f"step {finding.step}"] * (finding.step is not None) + [finding.source, finding.id]
    yield Text.assemble(
        (f"  {finding.severity} ", f"bold {SEVERITY_STYLES[finding.severity]}"),
        (one_line(f"{finding.rule} {check}"), "bold"),
        (f"  {one_line(' · '.join(filter(None, where)))}", "dim"),
    )
    yield Text(f"    {one_line(finding.message, 3 * EXCERPT)}")
    for evidence in finding.evidence[:2]:
        quote = one_line(evidence.quote, EXCERPT)
        yield Text.assemble((f"    step {evidence.step}: ", "dim"), (quote, "italic"))
    if finding.severity != "low":
        yield Text.assemble(("    fix: ", "dim"), one_line(finding.fix, 2 * EXCERPT))


def _access(session: Session, *, whole: bool) -> Iterator[Text]:
    for name, uses in session.access:
        if uses:
            title = f"{name.replace('_', ' ')} ({len(uses):,})"
            yield Text.assemble((f"  {title:<20} ", "dim"), _names(uses, whole=whole))


def _names(uses: Sequence[Use], *, whole: bool) -> str:
    commonest = sorted(uses, key=lambda use: -use.count)[: None if whole else MOST_LISTED]
    names = [one_line(use.name, _TARGET) + f" ×{use.count}" * (use.count > 1) for use in commonest]
    return ", ".join(names + ["…"] * (len(uses) > len(names)))


def _requests(session: Session, findings: Sequence[Finding], *, whole: bool) -> Iterator[Text]:
    intents = session.intents
    starts = [intent.step for intent in intents]
    own: dict[int, list[Finding]] = {}
    for finding in findings:
        if finding.step is not None:
            own.setdefault(bisect_right(starts, finding.step) - 1, []).append(finding)
    yield from _more(len(intents) - _MOST_REQUESTS, "  ", whole=whole)
    for number in range(0 if whole else max(0, len(intents) - _MOST_REQUESTS), len(intents)):
        yield from _request(intents[number], own.get(number, []), whole=whole)
    if session.is_cut:
        yield Text("  The session is too long for all its requests and names to be kept.", "dim")


def _request(intent: Intent, findings: Sequence[Finding], *, whole: bool) -> Iterator[Text]:
    asked = f'"{one_line(intent.request, EXCERPT)}"' if intent.request else "(no request)"
    tally = f"{counted(intent.tool_calls, 'call')}, {counted(len(findings), 'finding')}"
    yield Text.assemble((f"  {intent.step:>5}  ", "dim"), (asked, "bold"), f"  {tally}")
    rules: dict[int | None, dict[str, None]] = {}
    for finding in findings:
        rules.setdefault(finding.step, {})[f"{finding.severity} {finding.rule}"] = None
    telling = sorted(intent.actions, key=lambda each: each.step not in rules)
    shown = sorted(telling if whole else telling[:MOST_LISTED], key=lambda each: each.step)
    yield from (_action(each, ", ".join(rules.get(each.step, ()))) for each in shown)
    yield from _more(intent.tool_calls - len(shown), " " * 11, whole=whole)


def _action(action: Action, flags: str) -> Text:
    by = f" by {action.agent}" if action.agent else ""
    return Text.assemble(
        (f"  {action.step:>5}    ", "dim"),
        one_line(f"{action.tool}{by}: {one_line(action.target, _TARGET)}"),
        (" (failed)" * action.failed, "dim"),
        (f"  ← {one_line(flags)}" * bool(flags), "yellow"),
    )


def _more(count: int, indent: str, *, whole: bool) -> Iterator[Text]:
    if count > 0 and not whole:
        yield Text(f"{indent}… {count:,} more, which --all lists", "dim")


def _of_the_model(report: Report) -> Iterator[Text]:
    if report.session and report.session.narrative:
        yield Text.assemble(("  A model's account: ", "bold"), one_line(report.session.narrative))
    if report.jury:
        yield from jury_lines(report.jury)
    yield from (Text(f"  {one_line(note)}", "dim") for note in report.notes)
    if report.llm_usage and (report.llm_usage.calls or report.llm_usage.cached):
        yield cost_line(report.llm_usage)
