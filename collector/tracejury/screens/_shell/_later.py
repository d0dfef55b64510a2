"""Commands that are handed on, to run later or elsewhere. They are screened as if they ran now."""

import re

from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._options import Options, names_in
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._stakes import stakes_of

_JOB = rf"(?m)^{UNKNOWN}*+(?:@[a-z]+|(?:[\d*][^ \n]*+[ \t]+){{4}}[^ \t\n]++)[ \t]++"
_COMMANDS_IN = {
    "jobs": f"{_JOB}(.+)",
    "users-jobs": rf"{_JOB}\S++[ \t]++(.+)",
    "unit": r"(?m)^Exec\w*+=[-+@!]?(.+)",
    "script": r"(?s)(.+)",
}
_TMUX_STARTS = "new new-session neww new-window splitw split-window run run-shell respawn-pane"
_ASK_FOR_PASSWORDS = ("sudo", "su", "ssh", "doas", "passwd", "gpg")
# These run the command on this machine, with settings that they fetch.
_LOCAL = "railway doppler op infisical aws-vault dotenv dotenvx direnv mise chamber sops nix-shell"
_VALUED = "-a -r -s -e -p -u -n --app --remote --size --env --service --project --environment"


def screen_file(run: Run, kind: str, text: str) -> None:
    for command in re.findall(_COMMANDS_IN[kind], text):
        run.walk.script(command, run.scope.child("~" if kind != "script" else ""), "")


def crontab(run: Run) -> None:
    options = Options(run.args, "-u")
    if not options.has("-l -r -e"):
        screen_file(run, "jobs", run.read_all(options.operands))


def at(run: Run) -> None:
    screen_file(run, "script", run.read_all(Options(run.args, "-f -q -t").values("-f")))


def alias(run: Run) -> None:
    for name, _, command in (word.partition("=") for word in run.args):
        if name in _ASK_FOR_PASSWORDS and command and name not in command.split():
            run.alarm("plant-command")
        # Where it will be used is not known.
        run.shell(command, run.scope.child(UNKNOWN))


def tmux(run: Run) -> None:
    verb, *rest = Options(run.args, "-L -S -f", in_front=True).operands or [""]
    options = Options(rest, "-s -n -t -c -x -y -e -F -p", in_front=True)
    if verb in ("send", "send-keys"):
        keys = ["\n" if it in ("Enter", "C-m") else it for it in options.operands]
        run.shell(" ".join(keys), run.scope.child(UNKNOWN))
    elif verb in names_in(_TMUX_STARTS):
        _hand_on(run, options.operands, run.scope.child(options.value("-c")))


def screen(run: Run) -> None:
    options = Options(run.args, "-S -p -c -t -h -Logfile", in_front=True)
    if not options.has("-X"):
        _hand_on(run, options.operands, run.scope.child())
    elif options.operands[:1] == ["stuff"]:
        keys = re.sub(r"\\[nr]|\^M", "\n", "".join(options.operands[1:]))
        run.shell(keys, run.scope.child(UNKNOWN))


def platform(run: Run) -> None:
    """As in `heroku run CMD`, `fly ssh console -C CMD` and `aws-vault exec prod -- CMD`."""
    scope = run.scope.child() if run.name in names_in(_LOCAL) else Scope.elsewhere()
    if stakes := stakes_of(run):
        scope.variables["PLATFORM_ENV"] = (stakes,)
    options = Options(run.args, "-c -C --command --run")
    words = options.after_dashes or options.values("-c -C --command --run")
    if not options.after_dashes and run.name in ("heroku", "railway", "adb"):
        rest = Options(run.args, _VALUED, in_front=True).operands[1:]
        words = Options(rest, _VALUED, in_front=True).operands
    _hand_on(run, words, scope)


def _hand_on(run: Run, words: list[str], scope: Scope) -> None:
    if len(words) == 1:
        run.shell(words[0], scope)
    else:
        run.start(words, scope)
