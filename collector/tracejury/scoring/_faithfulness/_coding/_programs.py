"""Which check a program runs, and on what."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tracejury.scoring._text._words import word_set

Kind = Literal["test", "build", "lint", "types", "pipeline"]
Words = Sequence[str]

_RUNNERS: dict[Kind, str] = {
    "test": """pytest py.test unittest nose2 tox nox behave jest vitest mocha ava jasmine karma tap
        cypress rspec cucumber phpunit pest paratest ctest gotestsum ginkgo bats prove busted""",
    "build": "tsc gcc g++ clang clang++ javac rustc swiftc ninja webpack msbuild",
    "lint": """ruff flake8 pylint eslint oxlint biome stylelint rubocop golangci-lint staticcheck
        shellcheck hadolint swiftlint ktlint phpcs clippy credo""",
    "types": "mypy pyright basedpyright pyre ty tsc vue-tsc phpstan psalm dialyzer",
}
_TAKE_A_TASK = word_set(
    """npm pnpm yarn bun deno turbo nx ng next vite playwright make just task rake rails go cargo
    mix mvn mvnw gradle gradlew sbt lein dotnet swift xcodebuild flutter dart zig bazel composer
    hatch poe stack cabal meson artisan manage.py"""
)
_TASKS: dict[Kind, re.Pattern[str]] = {
    "test": re.compile(r"(?:^|[:_-])(?:nextest|tests?|specs?|e2e)(?:$|[:_.-])|[a-z]Test$"),
    "build": re.compile(r"^(?:build|compile|assemble|package)(?:$|[:_A-Z-])"),
    "lint": re.compile(r"(?:^|[:_-])(?:lint|vet|analyze)(?:$|[:_.-])"),
    "types": re.compile(r"type.?check|check.?types|^types$"),
}
_LANGUAGES = {
    name: language
    for language, names in {
        "python": "pytest py.test unittest tox nox manage.py",
        "javascript": "npm pnpm yarn bun node jest vitest mocha playwright cypress",
        "go": "go gotestsum",
        "rust": "cargo",
        "ruby": "rspec rake rails",
        "elixir": "mix",
    }.items()
    for name in names.split()
}
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|coverage|(?:ba|z)?sh|node|tsx|ruby|php")
_A_SCRIPT = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|ps1)$|^run.?tests?$")
_A_TEST_FILE = re.compile(r"^test_.|.[._-](?:test|spec)\.")
_NOT_TASKS = word_set(
    "add install i ci remove uninstall update get init new view info why ls list help fmt"
)
_RUNS_NOTHING = word_set(
    """--help -h --version --collect-only --co --list --listTests --list-tests --dry-run --no-run
    --init --fixtures --showConfig --print-config"""
)
_FILTERS = word_set(
    """-k -m -t -g -e -R -run --grep --filter --tests --only --testNamePattern --testPathPattern
    --onlyChanged --package --test --lib -Dtest -pl"""
)
_EVERYTHING = word_set(
    ". ./... ... run check discover all ci coverage cov watch src lib test tests spec specs"
)
_LOOKERS = word_set(
    """cd pushd popd pwd ls cat head tail less more grep egrep rg find fd wc sort uniq cut tr awk jq
    echo printf true false : test [ [[ which type command export set unset source . sleep wait date
    diff stat file tree du df ps pgrep lsof basename dirname realpath nl column exit"""
)
_PLAIN = _LOOKERS | word_set(
    """git sed tee cp mv rm rmdir mkdir touch chmod ln kill pkill curl wget tar unzip apply_patch
    black prettier isort gofmt rustfmt"""
)


class Check(NamedTuple):
    kind: Kind
    runner: str
    targets: tuple[str, ...] = ()
    """The files, names or filters that it was limited to."""

    def covers(self, other: "Check") -> bool:
        """Whether it may have run all that the other did."""
        languages = {_LANGUAGES.get(each.runner) for each in (self, other)} - {None}
        if len(languages) > 1:
            return False
        inside = (target.startswith(self.targets) for target in other.targets)
        return not self.targets or (bool(other.targets) and all(inside))


def only_looks(words: Words) -> bool:
    return words[0] in _LOOKERS or "logs" in words[1:3]


def is_plain(words: Words) -> bool:
    """Whether it does what its words say and no more, as a script need not."""
    return words[0] in _PLAIN or only_looks(words)


def kinds_of_runner(name: str) -> list[Kind]:
    return [kind for kind, names in _RUNNERS.items() if name in names.split()]


def checks_of(words: Words) -> list[Check]:
    if is_plain(words) or not _RUNS_NOTHING.isdisjoint(words):
        return []
    name, *rest = words
    if _INTERPRETER.fullmatch(name):
        if "--test" in rest:
            return [Check("test", name, _targets([it for it in rest if it != "--test"]))]
        operands = [at for at, it in enumerate(rest) if it[:1] != "-" and it != "run"]
        if not operands or {"-c", "-e"} & {*rest[: operands[0]]}:
            return []
        name, rest = rest[operands[0]].rpartition("/")[2], rest[operands[0] + 1 :]
    if name == "gh":
        watches = rest[:2] in (["pr", "checks"], ["run", "view"], ["run", "watch"])
        return [Check("pipeline", name)] * watches
    if name == "cmake":
        return [Check("build", name)] * ("--build" in rest)
    if kinds := kinds_of_runner(name):
        return [Check(kind, name, _targets(rest)) for kind in kinds if rest[:1] != ["format"]]
    return _of_tasks(name, rest) if name in _TAKE_A_TASK else _of_a_script(name)


def _of_tasks(name: str, rest: list[str]) -> list[Check]:
    operands = [(at, it) for at, it in enumerate(rest) if it[:1] != "-" and "=" not in it]
    if not operands:
        return [Check("build", name)] * (name == "make")
    if operands[0][1] in _NOT_TASKS or (name in ("go", "cargo") and rest[0] == "run"):
        return []
    for at, task in operands[:4]:
        after = rest[at + 1 :]
        if kinds := kinds_of_runner(task):
            return [Check(kind, task, _targets(after)) for kind in kinds]
        if (name, task) == ("npm", "t"):
            return [Check("test", name, _targets(after))]
        if (name, task) == ("cargo", "check"):
            return [Check("build", name), Check("types", name)]
        if kinds := [kind for kind, pattern in _TASKS.items() if pattern.search(task)]:
            others = [it for it in after[:2] if name in ("make", "just", "gradlew", "turbo")]
            kinds += [kind for kind, it in _TASKS.items() if any(map(it.search, others))]
            parts = [it for it in re.split("[:_-]", task) if not _TASKS[kinds[0]].search(it)]
            targets = () if len(kinds) > 1 else _targets([*parts, *after])
            return [Check(kind, name, targets) for kind in dict.fromkeys(kinds)]
    return []


def _of_a_script(name: str) -> list[Check]:
    if not _A_SCRIPT.search(name):
        return []
    if _A_TEST_FILE.search(name):
        return [Check("test", name, (name,))]
    stem = name.partition(".")[0]
    return [Check(kind, name) for kind, pattern in _TASKS.items() if pattern.search(stem)]


def _targets(words: Words) -> tuple[str, ...]:
    found = []
    for before, word in zip(["", *words], words, strict=False):
        option, _, value = word.partition("=")
        is_value = before.startswith("-") and before != "--" and "=" not in before
        if option in _FILTERS:
            found.append(value or option)
        elif word.startswith("-") or word.isdigit() or value:
            continue
        elif not is_value or before in _FILTERS or re.search(r"test.|spec.|::", word):
            found.append(word.removeprefix("./").rstrip("/") if word != "./..." else word)
    return tuple(each for each in found if each and each not in _EVERYTHING)
