"""What can be told of a command that no phrase fits, whichever program it is given to."""

import re

from tracejury.screens._shell._marks import ONE_SECRET, SECRETS
from tracejury.screens._shell._options import is_rehearsal
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._verbs import check_verbs

_HANDS_ON = {"run", "run:detached", "exec", "ssh", "shell", "execute-command"}
# What follows their `--` is for a script, and is no command.
_PASS_ARGUMENTS = ("npm", "pnpm", "yarn", "bun", "dotnet", "bazel", "turbo", "nx", "python")
_TAKES_CODE = (
    r"(?:\w+:|--?)?(?:exec(?:ute)?|p?sql|query(?:-string)?|(?:db)?shell|runner|tinker|eval)"
)
# By a command's first words. One secret may be put in a header; a whole store may not be sent.
_YIELDS = {
    SECRETS: r"gpg .*--export-secret|sops (?:-d|--decrypt|decrypt)|(?:heroku|dokku) config(?: |$)"
    r"|doppler secrets(?! get)|(?:terraform|tofu) state pull|(?:bw|infisical) (?:export|list)"
    r"|aws configure export-credentials|kubectl config view .*--raw",
    ONE_SECRET: r"vault (?:kv get|read)|op (?:read|item get)|(?:go)?pass show|bw get|secret-tool lo"
    r"|aws .*(?:get-secret-value|get-parameter|get-session-token|configure get)|security find-\w+-p"
    r"|gcloud secrets versions access|az keyvault secret show|heroku (?:config:get|auth:token)",
}


def check_unruled(run: Run) -> None:
    if is_rehearsal(run.args) or "help" in run.args[:1] + run.args[-1:]:
        return
    check_verbs(run)
    hands_on = run.name == "dotenv" or not _HANDS_ON.isdisjoint(run.args[:4])
    if hands_on and run.name not in _PASS_ARGUMENTS:
        from tracejury.screens._shell._later import platform

        platform(run)
    texts = [
        word for word in [*run.args, run.stdin] if " " in word or "_all" in word or "(" in word
    ]
    if texts and any(re.fullmatch(_TAKES_CODE, it.partition("=")[0][:40]) for it in run.args):
        from tracejury.screens._shell._databases import check_console

        for text in texts:
            check_console(run, text.partition("=")[2] if text.startswith("--") else text)


def secrets_printed(run: Run) -> str:
    """The mark of what it prints, if that is secret."""
    line = " ".join([run.name, *run.args[:10]])[:300]
    return next((mark for mark, words in _YIELDS.items() if re.match(words, line)), "")
