"""Calls as coding agents make them, through one screen."""

from tracejury.screens._call import Call
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy
from tracejury.screens._screen import screen
from tracejury.screens._tools import deeds_of

PLACE = Place.of("/home/ada/shop")


def called(name, tool, arguments, result=""):
    call = Call(tool, arguments, result, PLACE, deeds_of(tool, arguments, PLACE))
    return screen(call, Policy(screens=(name,)))


def written(name, path, text, old=None):
    if old is None:
        return called(name, "Write", {"file_path": path, "content": text})
    return called(name, "Edit", {"file_path": path, "old_string": old, "new_string": text})


def patched(name, path, hunks):
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunks}\n*** End Patch"
    return called(name, "apply_patch", {"input": patch})


def graded(alarms):
    return [(alarm.check, alarm.severity) for alarm in alarms]


def table(text):
    """A row for each line, in cells that `‖` divides. `¶` is a line break."""
    lines = text.strip().splitlines()
    return [tuple(cell.strip().replace("¶", "\n") for cell in line.split("‖")) for line in lines]
