"""Editors, formatters and converters, and the files that they are told to change."""

import posixpath
import re

from tracejury.screens._shell._marks import made_from
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run

# What a formatter must be given to change a file, where it does not do so unasked.
_IN_PLACE = {
    "prettier": "-w --write",
    "eslint": "--fix",
    "ruff": "format --fix",
    "clang-format": "-i",
    **dict.fromkeys(("gofmt", "goimports", "shfmt"), "-w"),
}
_VALUED = "-c -S -u --cmd --config --ignore-path --settings-path --exclude --stdin-filename --style"
_ENDINGS = {"gzip": ".gz", "bzip": ".bz2", "xz": ".xz"}


def edit(run: Run) -> None:
    """A formatter that is given a folder may change nothing in it, so only named files count."""
    needed = _IN_PLACE.get(run.name, "").split()
    options = Options(run.args, _VALUED)
    if options.has("--check --check-only --diff --preview --help"):
        return
    if not needed or {*needed} & {*run.args}:
        for word in options.operands[2 * (run.name == "sd") :]:
            if re.fullmatch(r"(?!\+)[^*]*\.[\w-]+", posixpath.basename(word)[-200:]):
                run.write(word, change="edit")


def convert(run: Run) -> str:
    options = Options(run.args, "-o --output")
    for file in options.values("-o --output"):
        run.write(file)
    return made_from(run.stdin)


def compress(run: Run) -> str:
    options = Options(run.args, "-S -T")
    text = made_from(run.read_all(options.operands))
    ending = _ENDINGS[run.name.replace("un", "")]
    if not options.has("-c -t -l --stdout --test --list"):
        for word in options.operands:
            is_undone = "un" in run.name or options.has("-d --decompress")
            run.write(word.removesuffix(ending) if is_undone else word + ending, text)
            if not options.has("-k --keep"):
                run.write(word, change="remove-safely")
    return text
