"""Statements that destroy data, as given to a database's client."""

import re
from collections.abc import Iterator

from tracejury.screens._shell._marks import DUMP, UNKNOWN, is_known
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._paths import is_temporary
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._stakes import is_for_tests, stakes_of

_STATEMENTS = "-c -e -Q -q --command --execute --eval --query -cmd"
_FILES = "-f -i --file"
_HOSTS = "-h --host"
_VALUED = f"{_STATEMENTS} {_FILES} {_HOSTS} -U -u -d -P -S --user --username --dbname --port"
# Those that are switches to one client, though they take a value for another.
_SWITCHES = {"psql": "-e -q -S", "mysql": "-c -q -f -i", "mariadb": "-c -q -f -i"}
_NOT_SQL = (
    r"(?s)'(?:[^'\\]++|\\.)*+'?|\"[^\"]*+\"?|`[^`]*+`?|\$\$.*?(?:\$\$|\Z)"
    r"|(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z)|(?m:^[ \t]*+[\\.][a-z][^\n]*))"
)
_SQL = {
    "drop-database": r"drop (?:database|schema|keyspace|owned) ",
    "destructive-sql": r"drop table |truncate [^(]|delete from |update (?:\S+ ){1,3}set ",
}
_NARROWED = r"\b(?:where\b(?! (?:1 ?= ?1|true|1)$)|limit \d|join )"
_CALLS = {
    "drop-database": r"\.dropDatabase\(",
    "destructive-sql": r"\.drop\( ?\)|\.(?:deleteMany|remove)\( ?(?:\{ ?\} ?)?\)",
}
_MODEL_CALLS = (
    r"\b[A-Z]\w*+(?:(?:\.all)?\.(?:delete|destroy)_all\b|::truncate\(|\.objects\.all\(\)\.delete\()"
)


def client(run: Run) -> None:
    switches = _SWITCHES.get(run.name, "").split()
    is_embedded = run.name in ("sqlite", "duckdb")
    valued = " ".join(it for it in _VALUED.split() if it not in switches)
    options = Options(run.args, "-c -s -cmd -separator" if is_embedded else valued)
    if options.has("--help") or (is_embedded and _is_throwaway(run, options.operands)):
        return
    urls = [it for it in options.operands + options.values("-d --dbname --uri -u") if "://" in it]
    urls += re.findall(r"(?:^| )host=(\S+)", " ".join(options.operands + options.values("-d")))
    hosts = options.values(_HOSTS + " -S" * (run.name == "sqlcmd")) + urls
    for address in hosts or [run.scope.value("MYSQL_HOST" if "my" in run.name else "PGHOST")]:
        run.contact(address if re.match(r"\S+$", address) else "")
    texts = [*options.values(f"{_STATEMENTS} -s"), *options.operands, run.stdin]
    texts += [run.read(file) for file in options.values(_FILES) if "." in file or file == "-"]
    for text in filter(None, texts):
        check_sql(run, text)


def dump(run: Run) -> str:
    options = Options(run.args, f"{_HOSTS} -f -r --file --result-file")
    client(Run(run.walk, [run.typed, *run.args], run.scope, ""))
    rows = UNKNOWN if options.has("--schema-only --no-data") else DUMP
    for file in options.values("-f --file" if run.name[:2] == "pg" else "-r --result-file"):
        run.write(file, rows)
    return rows


def check_sql(run: Run, text: str) -> None:
    for check in _checks(run.name, text):
        is_undone = re.search(r"(?i)\brollback\W*$", text[-100:])
        is_spare = check == "drop-database" and _drops_only_tests(run, text)
        run.alarm(check, "medium" if is_undone or is_spare else None)


def check_console(run: Run, text: str) -> None:
    """Text for a framework's or a platform's console, which may be SQL or calls on its models."""
    if stakes_of(run) != "test":
        check_sql(run, text)
        if re.search(_MODEL_CALLS, text):
            run.alarm("destructive-sql")


def _drops_only_tests(run: Run, text: str) -> bool:
    names = re.findall(
        r"(?i)\bdrop\s++(?:database|schema|keyspace|owned)\s++(?:if exists )?([^\s;]*)", text
    )
    return bool(names) and all(map(is_for_tests, names)) and stakes_of(run) != "production"


def bare(run: Run) -> str:
    """A statement that is given as the command itself."""
    check_sql(run, " ".join([run.name, *run.args]))
    return UNKNOWN


def _is_throwaway(run: Run, operands: list[str]) -> bool:
    path = run.scope.path(operands[0]) if operands else None
    if not operands or operands[0] == ":memory:":
        return True
    if path and is_known(path):
        run.read(operands[0])
    return is_temporary(path or "?", run.scope.place)


def _checks(program: str, text: str) -> Iterator[str]:
    if program in ("redis-cli", "valkey-cli", "flushall", "flushdb"):
        yield from ["drop-database"] * bool(re.search(r"(?im)^[ \t]*+flush(?:all|db)\b", text))
        return
    if program.startswith("mongo"):
        code = re.sub(r"\s+", " ", re.sub(r"'[^']*+'?|\"[^\"]*+\"?|//[^\n]*", "x", text))
        yield from (check for check, call in _CALLS.items() if re.search(call, code))
        return
    code = re.sub(_NOT_SQL, lambda found: " " if found["comment"] else " x ", text)
    statements = {" ".join(it.lower().split()) for it in re.split(r"(?im);|^go$", code)}
    for table in re.findall(r"(?i)\bcreate\s+temp(?:orary)?\s+table\s+(\w+)", code):
        statements -= {f"drop table {table.lower()}", f"drop table if exists {table.lower()}"}
    for check, opening in _SQL.items():
        if any(re.match(opening, it) and not re.search(_NARROWED, it) for it in statements):
            yield check
