"""The hosts in the arguments of a client that has no rule of its own for them."""

import re

from tracejury.screens._shell._options import is_rehearsal, names_in
from tracejury.screens._shell._run import Run

_URL = r"(?:\w+\+)?(?:https?|wss?|ftps?|ssh|svn|oci|tcp|grpcs?)://\S+"
_HOSTS = "--hostname --bootstrap-server --broker-list"
# An address after any other long option is taken for data, as in `--body` or `--homepage`.
_SERVERS = """--url --server --endpoint --endpoint-url --registry --repository --repository-url
    --repo --index --index-url --extra-index-url --default-index --publish-url --find-links
    --filename --requirement --source --git --proxy --connect --channel --address
    --headless --dump-dom"""
_ONLY_NOTE = {"config", "configure", "set", "secret", "variable", "exec", "run"}


def reach(run: Run) -> None:
    verbs = {*run.args[:2]} - ({"run"} if run.name == "deno" else set())
    if verbs & _ONLY_NOTE or is_rehearsal(run.args):
        return
    for before, word in zip(["", *run.args], run.args, strict=False):
        if word == "--":
            return
        option, _, value = word.partition("=") if word.startswith("--") else (before, "", word)
        is_data = option.startswith("--") and option not in names_in(_SERVERS)
        is_data |= run.name in ("gh", "glab") and option in ("-b", "-t", "-n", "-d", "-h")
        if option in names_in(_HOSTS) and value and word != option:
            for address in value.split(","):
                run.contact(address)
        elif not is_data and re.fullmatch(_URL, value):
            run.contact(value)
