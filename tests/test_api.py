"""The public API only grows."""

import os
import subprocess
import sys

import pytest

from scripts.api.breaks import breaks
from scripts.api.listing import PAGE, page
from scripts.api.source import ROOT
from scripts.api.writing import write

LISTING = """\
## Commands

```text
tracejury eval
    <PATH> [--format text|json=text] [--output/-o PATH] [--tag TEXT...] [--all] [--repeat INT=1]
tracejury show
```

## SQL

Some words.

```text
runs
    score DOUBLE
```

### tracejury.sdk

```pyi
@dataclass
class Budget(Base):
    usd: float = 1
    kind: Literal['a', 'b'] = 'a'
    def load(self, path: str, mode: int | None = 0, *, strict: bool = True) -> int: ...

@dataclass
class Content:
    inputs: str = ''
    _: KW_ONLY
    result: str = ''

def flush() -> None: ...
```
"""
BREAKS = [
    ("tracejury show\n", "", "show is gone"),
    (" [--all]", "", "--all is gone"),
    ("/-o", "", "-o is gone"),
    ("text|json", "text", "--format no longer takes"),
    ("[--all]", "[--all TEXT]", "--all no longer takes"),
    ("INT=1", "INT=2", "--repeat has another default"),
    ("TEXT...", "TEXT", "--tag no longer repeats"),
    ("[--all]", "[--all] <--new TEXT>", "--new is now required"),
    ("<PATH>", "<PATH> <TEXT>", "argument 2 is now required"),
    ("DOUBLE", "VARCHAR", "runs has no score DOUBLE"),
    ("tracejury.sdk", "tracejury.kit", "flush is gone"),
    ("def flush", "async def flush", "flush is another kind"),
    ("(Base)", "", "lost a base"),
    ("    usd:", "    new: int = 0\n    usd:", "other positions"),
    ("    inputs: str = ''\n    _: KW_ONLY", "    _: KW_ONLY\n    inputs: str = ''", "positions"),
    ("    def load", "    new: int\n    def load", "Budget.new is now required"),
    ("usd: float", "usd: float | None", "usd has another type"),
    ("float = 1", "float = 2", "usd has another value"),
    ("'a', 'b'", "'a'", "kind has another type"),
    ("path: str", "file: str", "no longer takes path"),
    ("mode: int | None = 0, *", "*, mode: int | None = 0", "mode in another position"),
    ("int | None", "int", "another type as mode"),
    ("= True", "= False", "another default for strict"),
    ("*, ", "*, new: int, ", "now requires new"),
    ("-> int", "-> int | None", "returns another type"),
    ("    def load", "    @property\n    def load", "called in another way"),
    ("    def load", "    @abstractmethod\n    def load", "must now be implemented"),
]
ADDITIONS = [
    ("tracejury show", "tracejury new\n    <PATH>\ntracejury show"),
    ("[--all]", "[--all/-a]\n    [--new INT=3]"),
    ("text|json", "text|html|json"),
    ("<PATH>", "[PATH...]"),
    ("    score", "    new VARCHAR\n    score"),
    ("def flush()", "def new() -> None: ...\ndef flush(timeout: float = 5)"),
    ("    def load", "    new: int = 0\n    def load"),
    ("    def load", "    _: KW_ONLY\n    new: int = 0\n    def load"),
    ("    result:", "    new: int = 0\n    result:"),
    ("'a', 'b'", "'a', 'b', 'c'"),
    ("path: str", "path: str | Path = ''"),
]


def test_the_page_lists_the_api_and_nothing_promised_is_broken():
    promised, now = PAGE.read_text(encoding="utf-8"), page()
    assert breaks(promised, now) == [], "This breaks the public API: keep the old form working."
    assert now.splitlines() == promised.splitlines(), "The API has grown: run `make api`."


def test_every_section_of_the_page_is_guarded():
    promised = PAGE.read_text(encoding="utf-8")
    guarded = {problem.partition(":")[0] for problem in breaks(promised, "")}
    assert len(guarded) == promised.count("```") // 2


@pytest.mark.parametrize(("old", "new", "told"), BREAKS)
def test_a_break_is_named_and_never_written(old, new, told, tmp_path):
    (path := tmp_path / "api.md").write_text(LISTING)
    with pytest.raises(SystemExit, match=told):
        write(path, LISTING.replace(old, new))
    assert path.read_text() == LISTING


@pytest.mark.parametrize(("old", "new"), ADDITIONS)
def test_an_addition_is_written(old, new, tmp_path):
    (path := tmp_path / "api.md").write_text(LISTING)
    write(path, LISTING.replace(old, new))
    assert new in path.read_text()


def test_deleting_the_page_does_not_start_afresh(tmp_path):
    with pytest.raises(SystemExit, match="restore it"):
        write(tmp_path / "api.md", LISTING)


@pytest.mark.acceptance
@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_listing_depends_on_no_hash_seed_or_setting(seed):
    setting = {"PYTHONHASHSEED": seed, "TRACEJURY_LLM": "other", "COLUMNS": "40", "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", "from scripts.api.listing import page; print(page(), end='')"]
    listed = subprocess.check_output(command, cwd=ROOT, env=os.environ | setting, encoding="utf-8")
    assert listed == page()
