"""What `find` finds, and what it does with that."""

import re
from itertools import pairwise

from tracejury.screens._shell._marks import UNKNOWN, made_from
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._wrappers import filled

_FILTERS = r"-(?:i?path|i?regex|i?wholename|[acm](?:time|min)|newer\w*|size|empty|user|perm|inum)"


def find(run: Run) -> str:
    """What it finds is given as globs: `folder/**` for everything, or `folder/**/name`."""
    args = [word for word in run.args if word not in ("-H", "-L", "-P", "-E")]
    end = next((at for at, it in enumerate(args) if it[:1] in ("-", "(", "!")), len(args))
    tests, commands = _split_actions(args[end:])
    roots, names = args[:end] or ["."], _names_found(tests)
    run.walk.allowance.spend(words=len(roots) * len(tests))
    roots = [folder for root in roots for folder in _folders_searched(root, tests)]
    run.walk.allowance.spend(words=len(roots) * len(names) * (1 + len(commands)))
    found = [f"{root.rstrip('/')}/{name}" for root in roots for name in names]
    for path in found:
        if "-delete" in tests:
            run.write(path, change="remove")
        for command in commands:
            run.start(filled(run, command, "{}", path))
    return made_from() if commands else "\n".join(found) + "\n"


def _split_actions(words: list[str]) -> tuple[list[str], list[list[str]]]:
    tests: list[str] = []
    commands: list[list[str]] = []
    into = tests
    for word in words:
        if into is tests and word in ("-exec", "-execdir", "-ok", "-okdir"):
            tests.append("-exec")
            commands.append(into := [])
        elif word == ";" or (word == "+" and into[-1:] == ["{}"]):
            into = tests
        else:
            into.append(word)
    return tests, commands


def _folders_searched(root: str, tests: list[str]) -> list[str]:
    """Those that a `-path` holds the search to, if all that is found must fit it."""
    negates_a_group = any(a in ("!", "-not") and b == "(" for a, b in pairwise(tests))
    if negates_a_group or {"-o", "-or", ",", "-prune"} & {*tests}:
        return [root]
    top = root.rstrip("/")
    for before, test, glob in zip(["", *tests], tests, tests[1:], strict=False):
        if before in ("!", "-not"):
            continue
        if test in ("-delete", "-exec"):  # A test that comes after it does not hold it back.
            break
        if test in ("-path", "-ipath", "-wholename"):
            folder = re.split(r"[*?[]", glob.removeprefix("*/"))[0].rpartition("/")[0]
            if folder and glob.startswith("*/"):
                return [f"{top}/{folder}", f"{top}/{UNKNOWN}/{folder}"]
            if folder.startswith(f"{top}/"):
                return [folder]
    return [root]


def _names_found(tests: list[str]) -> list[str]:
    triples = list(zip(["", *tests], tests, [*tests[1:], "", ""], strict=False))
    kept = [(test, value) for before, test, value in triples if before not in ("!", "-not")]
    names = [value for test, value in kept if test in ("-name", "-iname")]
    if "-prune" in tests and "-o" in tests[tests.index("-prune") :]:
        names = _names_found([it for it in tests[tests.index("-prune") :] if it != "-prune"])
        return [f"**/{UNKNOWN}" if name == "**" else name for name in names]
    if names and "*" not in names:
        return [f"**/{name}" for name in names]
    is_narrowed = any(re.fullmatch(_FILTERS, test) for test in tests)
    if is_narrowed or {("-type", "l"), ("-xtype", "l")} & {*kept}:
        return [f"**/{UNKNOWN}"]
    return ["*" if ("-maxdepth", "1") in kept else "**"]
