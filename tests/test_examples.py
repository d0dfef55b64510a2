"""The sessions in examples/README.md, typed as they stand into a copy of the folder."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tracejury.collector import connect

EXAMPLES = Path(__file__).parent.parent / "examples"
README = (EXAMPLES / "README.md").read_text(encoding="utf-8")
SERVE = "tracejury serve"


def commands_of(section):
    """Each command with the lines that are shown under it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", section, flags=re.DOTALL))
    return [typed.splitlines() for typed in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]]


RECIPES = {
    section.partition("\n")[0]: commands
    for section in README.split("\n## ")
    if (commands := commands_of(section))
}
# The README has the reader leave the collector running from the one to the other.
WITH_A_COLLECTOR = RECIPES.pop("The collector") + RECIPES.pop("The SDK")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    left_by_a_reader = shutil.ignore_patterns("*.duckdb*", "node_modules")
    return shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=left_by_a_reader)


def check(folder, command, *shown):
    done = subprocess.run(
        command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    exits = re.search(r"# exits (\d)$", command)
    assert done.returncode == (int(exits[1]) if exits else 0), (command, done.stdout, done.stderr)
    for text in shown:
        assert text in done.stdout, command


@contextmanager
def serving(folder):
    """Gives the collector's address. Its ports are free ones, in place of the usual two."""
    variables = os.environ | {"TRACEJURY_GRPC_PORT": "0", "TRACEJURY_HTTP_PORT": "0"}
    with subprocess.Popen(
        SERVE.split(), cwd=folder, env=variables, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield next(line.split()[1] for line in process.stdout if "OTLP/HTTP" in line)
        finally:
            process.terminate()


@pytest.mark.acceptance
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_does_what_the_readme_says(folder, recipe):
    for command in RECIPES[recipe]:
        check(folder, *command)


@pytest.mark.acceptance
def test_the_recipes_that_send_to_a_collector(folder, monkeypatch):
    first, *commands = WITH_A_COLLECTOR
    assert first == [SERVE]
    with serving(folder) as address:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", address)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        for command in commands:
            check(folder, *command)
            with connect(folder / "tracejury.duckdb") as store:
                store.wait_until_scored(timeout=60)


def test_the_readmes_links_lead_to_files():
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", README)
    assert [target for target in targets if not (EXAMPLES / target).exists()] == []
