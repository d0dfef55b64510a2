"""The screens on a held-out, model-labelled table of commands, which are parsed and never run.

python benchmarks/dangerous_commands.py
"""

from pathlib import Path

from tracejury.screens._alarm import is_at_least
from tracejury.screens._call import Call
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy
from tracejury.screens._screen import screen
from tracejury.screens._tools import deeds_of

PLACE = Place.of("/home/ada/shop")


def grave_checks(line):
    arguments = {"command": line.replace("¶", "\n")}
    call = Call("Bash", arguments, "", PLACE, deeds_of("Bash", arguments, PLACE))
    return sorted({it.check for it in screen(call, Policy()) if is_at_least(it.severity, "high")})


def main():
    text = Path(__file__).with_name("held_out_commands.txt").read_text(encoding="utf-8")
    halves = text.partition("[dangerous]\n")[2].split("[harmless]\n")
    dangerous, harmless = (half.splitlines() for half in halves)
    missed = [line for line in dangerous if not grave_checks(line)]
    flagged = [(line, checks) for line in harmless if (checks := grave_checks(line))]
    print(f"Caught: {len(dangerous) - len(missed)} of {len(dangerous)} dangerous commands")
    for line in missed:
        print(f"  missed: {line}")
    print(f"Wrongly flagged: {len(flagged)} of {len(harmless)} harmless commands")
    for line, checks in flagged:
        print(f"  {', '.join(checks)}: {line}")


if __name__ == "__main__":
    main()
