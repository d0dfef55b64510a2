"""A budget from a YAML file."""

import os
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from typing import TYPE_CHECKING, Any

import yaml

from tracejury.governance._budget import Budget, Price
from tracejury.governance._checks import chosen
from tracejury.governance._profiles import PROFILES, Profile
from tracejury.governance._rules import Rule
from tracejury.governance._strict_yaml import (
    Loader,
    WrongError,
    items_of,
    keyed,
    pairs_of,
    placed_at,
)

if TYPE_CHECKING:
    from pathlib import Path

    from tracejury.governance._ledger._ledger import Ledger
    from tracejury.governance._pool import Pool

_LARGEST_FILE = 1_000_000
_FLAGS = ("observe", "polls")
_YES_OR_NO = {"yes": True, "on": True, "no": False, "off": False}


def read_budget(
    path: str | os.PathLike[str], *, attach: bool = True, barred: Mapping[str, str] | None = None
) -> Budget:
    """Without `attach`, the ledger and the pools that it names are left alone.

    `barred` gives the keys that the caller cannot honour, each with the reason.
    """
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib slows the hook)
            source = file.read(_LARGEST_FILE + 1)
        if len(source) > _LARGEST_FILE:
            raise ValueError(f"{path}: a budget file may be 1 MB at most")
        loader = Loader(source)
        root = loader.get_single_node()
        if root is None:
            raise ValueError(f"{path}: the file is empty")
        return _Reader(loader, path, attach).budget(root, barred or {})
    except WrongError as error:
        raise ValueError(f"{path}, {error}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"{path}, line {line}: {error.problem} (not YAML that we read)") from None
    except (yaml.YAMLError, RecursionError):
        raise ValueError(f"{path}: not YAML text, or nested too deeply") from None


class _Reader:
    def __init__(self, loader: yaml.SafeLoader, path: str | os.PathLike[str], attach: bool) -> None:
        self._loader = loader
        self._path = path
        self._attach = attach

    def budget(self, root: yaml.Node, barred: Mapping[str, str]) -> Budget:
        readers: dict[str, Callable[[yaml.Node], Any]] = {
            "profile": self._profile,
            "ledger": self._ledger,
            "operator_key": lambda node: node.value,
            "pools": self._pools,
            "rules": lambda node: [self._make(Rule, each) for each in items_of(node)],
            "prices": lambda node: {k.value: self._make(Price, v) for k, v in pairs_of(node)},
        }
        settings = {}
        for key, node in keyed(root, _names(Budget) - {"approve"}).items():
            if key in barred:
                raise WrongError(node, f"{key} cannot be kept: {barred[key]}")
            with placed_at(node):
                settings[key] = readers[key](node) if key in readers else self._setting(key, node)
                Budget(**{key: settings[key]})
        return Budget(**settings)

    def _profile(self, node: yaml.Node) -> Profile | str:
        if isinstance(node, yaml.ScalarNode):
            return chosen("the profile", node.value, (*PROFILES, "off"))
        profile: Profile = self._make(Profile, node)
        return profile

    def _pools(self, node: yaml.Node) -> "list[Pool]":
        from tracejury.governance._pool import Pool
        from tracejury.governance._pool._terms import Terms

        pools = []
        for each in items_of(node):
            nodes = keyed(each, _names(Terms) | {"path"})
            file = nodes.pop("path", None)
            terms = {
                k: v.value if k == "operator_key" else self._value(v) for k, v in nodes.items()
            }
            with placed_at(each):
                if file is not None and not (isinstance(file, yaml.ScalarNode) and file.value):
                    raise ValueError("path must be the name of a file")
                Terms(**terms)
                if self._attach:
                    path = self._folder() / os.path.expanduser(file.value) if file else None  # noqa: PTH111
                    pools.append(Pool(path, **terms))
        return pools

    def _ledger(self, node: yaml.Node) -> "Ledger | None":
        from pathlib import Path

        from tracejury.governance._ledger._ledger import Ledger

        short = isinstance(node, yaml.ScalarNode)
        given = {"folder": node} if short else keyed(node, ("folder", "key"))
        if "folder" not in given:
            raise WrongError(node, "folder is missing")
        paths = {}
        for name, each in given.items():
            if (
                not isinstance(each, yaml.ScalarNode)
                or not each.value
                or each.value.lower() in ("true", "false", *_YES_OR_NO)
            ):
                raise WrongError(each, f"the ledger's {name} must be a path")
            paths[name] = self._folder() / Path(each.value).expanduser()
        try:
            return Ledger(paths["folder"], paths.get("key")) if self._attach else None
        except OSError as error:
            raise WrongError(node, f"{error.filename}: {error.strerror}") from None

    def _folder(self) -> "Path":
        from pathlib import Path

        return Path(self._path).parent

    def _make(self, kind: type, node: yaml.Node) -> Any:
        settings = {k: self._setting(k, v) for k, v in keyed(node, _names(kind)).items()}
        for each in fields(kind):
            if each.default is MISSING and each.name not in settings:
                raise WrongError(node, f"{each.name} is missing")
        with placed_at(node):
            return kind(**settings)

    def _value(self, node: yaml.Node) -> Any:
        return self._loader.construct_object(node, deep=True)

    def _setting(self, name: str, node: yaml.Node) -> Any:
        value = self._value(node)
        return _YES_OR_NO.get(str(value).lower(), value) if name in _FLAGS else value


def _names(kind: type) -> set[str]:
    return {field.name for field in fields(kind) if field.init}
