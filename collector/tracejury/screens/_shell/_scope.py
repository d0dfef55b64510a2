"""What a shell remembers from one command to the next."""

from typing import Self

from tracejury.screens._place import Place
from tracejury.screens._shell._marks import MARKS, UNKNOWN, is_known
from tracejury.screens._shell._tree import Compound

# Deep, so that `cd ..` does not lead from it to a place that is known.
_NOWHERE = f"/{UNKNOWN}" * 12


class Scope:
    def __init__(self, place: Place, *, is_remote: bool = False) -> None:
        self.place, self.is_remote = place, is_remote
        self.variables: dict[str, tuple[str, ...]] = {}
        self.functions: dict[str, Compound] = {}
        self.descriptors: dict[str, str] = {}
        self.pushed: tuple[str, ...] = ()
        self.refuses_unset = False

    @classmethod
    def at(cls, place: Place, *, is_remote: bool = False) -> Self:
        scope = cls(place, is_remote=is_remote)
        given = {"HOME": place.home, "PWD": place.folder, "TMPDIR": "/tmp", "IFS": " "}
        given |= {"SHELL": "sh", "CLAUDE_PROJECT_DIR": place.workspace}
        given |= {"HISTFILE": "~/.bash_history", "SUDO": "sudo"}
        if place.home.endswith(user := place.home.rpartition("/")[2].strip("~") or UNKNOWN):
            given["USER"] = user
        scope.variables = {name: (value,) for name, value in given.items()}
        return scope

    @classmethod
    def elsewhere(cls) -> Self:
        """On another machine, or in a container."""
        return cls.at(Place(f"/{UNKNOWN}", _NOWHERE, "/home/~"), is_remote=True)

    def child(self, folder: str = "") -> Self:
        child = type(self)(self.place)
        vars(child).update(vars(self))
        child.variables, child.functions = dict(self.variables), dict(self.functions)
        child.descriptors = dict(self.descriptors)
        if folder:
            child.enter(folder)
        return child

    def value(self, name: str) -> str:
        return " ".join(self.variables.get(name, ()))

    def take_arguments(self, arguments: list[str]) -> None:
        numbered = enumerate([*arguments, *[""] * 9][:9], 1)
        self.variables |= {str(number): (value,) for number, value in numbered}
        self.variables["@"] = tuple(arguments)

    def enter(self, folder: str) -> None:
        self.variables["OLDPWD"] = (self.place.folder,)
        self.place = self.place._replace(folder=self.path(folder) or _NOWHERE)
        self.variables["PWD"] = (self.place.folder,)

    def path(self, word: str) -> str | None:
        """Resolved, or None where it could be anywhere. Its later parts may be unknown."""
        if not word or word[0] in MARKS or len(word) > 4096:
            return None
        if word[0] == "~" and word[1:2].isalpha():
            user, _, rest = word[1:].partition("/")
            home = "~" if user == self.value("USER") else f"/home/{user}"
            word = f"{'/root' if user == 'root' else home}/{rest}"
        path = self.place.resolve(word)
        is_lost = path.startswith(f"/{UNKNOWN}/") or (is_known(path) and not is_known(word))
        return None if is_lost or len(path) > 4096 else path
