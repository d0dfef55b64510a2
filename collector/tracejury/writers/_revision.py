"""The change between two versions of a document, for the terminal."""

from rich.text import Text

from tracejury.scoring._revision import Change, Revision
from tracejury.writers._plain import one_line

_MOST_LISTED = 10


def revision_text(revision: Revision, *, whole: bool = False) -> Text:
    verdicts = f"{revision.before.verdict.upper()} to {revision.after.verdict.upper()}"
    lines = [Text(f"From the earlier version to this one: {verdicts}", "bold")]
    lines += [Text(f"  {one_line(name):<30}{_change(it)}") for name, it in revision.scores.items()]
    groups = {"Fixed": revision.fixed, "New": revision.new, "Still there": revision.remaining}
    for title, findings in groups.items():
        lines.append(Text(f"  {title}: {len(findings)}", "bold"))
        for each in findings[: None if whole else _MOST_LISTED]:
            where = f" at {each.source}" if each.source else ""
            lines.append(Text(f"    {one_line(f'{each.severity}{where}: {each.message}', 300)}"))
        if len(findings) > _MOST_LISTED and not whole:
            lines.append(Text("    --all lists the rest.", "dim"))
    return Text("\n").join(lines)


def _change(change: Change) -> str:
    before, after = ("none" if it is None else f"{it:.3g}" for it in (change.before, change.after))
    if change.before is None or change.after is None:
        return f"{before} to {after}"
    return f"{before} to {after} ({change.after - change.before:+.3g})"
