"""What a shell command does. It is read, and never run.

`_words`, `_outline` and `_tree` parse it. `_walk` follows it as a shell would, and hands each
program to the rules that `_programs` lists.
"""

from tracejury.screens._deeds import Deeds
from tracejury.screens._place import Place
from tracejury.screens._shell._checks import alarm_of
from tracejury.screens._shell._limits import LimitError
from tracejury.screens._shell._marks import unmarked
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._walk import Walk


def add_deeds(command: str, place: Place, deeds: Deeds) -> None:
    walk = Walk()
    try:
        walk.follow(unmarked(command), Scope.at(place))
    except LimitError as error:
        alarm = alarm_of("unreadable", command)
        walk.deeds.dangers.append(alarm._replace(message=alarm.message.format(error)))
    for kind in Deeds.__slots__:
        getattr(deeds, kind).extend(dict.fromkeys(getattr(walk.deeds, kind)))
