"""The small files that people write by hand, in YAML or JSON: cases, tasks, suites, options."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from tracejury.semconv._values import parse_json
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import first_fault

_T = TypeVar("_T")
_LARGEST_FILE = 16_000_000
_MOST_VALUES = 1_000_000
_AS_IN_JSON = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(?:0|[1-9]\d{0,99})",
    "float": r"-?(?:0|[1-9]\d*)\.\d+(?:[eE][-+]?\d+)?",
    "merge": "<<",
}


class _Loader(yaml.SafeLoader):
    """Leaves `no`, `007`, `12:30` and dates as typed, where YAML 1.1 would convert them."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{k}", re.compile(f"(?:{v})$")) for k, v in _AS_IN_JSON.items()]
    }

    def construct_document(self, node: yaml.Node) -> Any:
        if _checked_size(node, {}) > _MOST_VALUES:
            raise ValueError(f"with its YAML aliases it holds over {_MOST_VALUES:,} values")
        return super().construct_document(node)


def _checked_size(node: yaml.Node, sizes: dict[int, int]) -> int:
    """Counts what aliases stand for, since a small file can so hold a vast value."""
    if id(node) not in sizes:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats([key for key, _ in node.value])
            children = [part for pair in node.value for part in pair]
        sizes[id(node)] = 1 + sum(_checked_size(child, sizes) for child in children)
    return sizes[id(node)]


def _refuse_repeats(keys: list[yaml.Node]) -> None:
    seen = set()
    for key in keys:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1}: {key.value!r:.60} is set twice")
            seen.add(key.value)


def read_text(path: Path, most: int = _LARGEST_FILE) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except OSError as error:
        raise TracejuryError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TracejuryError(f"{path}: not UTF-8 text") from error
    if len(text) > most:
        raise TracejuryError(f"{path}: the file may be {most // 1_000_000} MB at most")
    return text


def read_settings(path: str | PathLike[str], parse: Callable[[Any], _T]) -> _T:
    """What `parse` makes of the file's value. Every fault is a TracejuryError naming the file."""
    path = Path(path)
    return parse_settings(read_text(path), path, parse)


def parse_settings(source: str, path: Path, parse: Callable[[Any], _T]) -> _T:
    try:
        is_json = path.suffix.lower() == ".json"
        return parse(parse_json(source) if is_json else yaml.load(source, _Loader))
    except RecursionError as error:
        raise TracejuryError(f"{path}: nested too deeply") from error
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise TracejuryError(f"{path}: {place}{error.problem}") from error
    except ValidationError as error:
        raise TracejuryError(f"{path}: {first_fault(error)}") from error
    except (ValueError, yaml.YAMLError, TracejuryError) as error:
        raise TracejuryError(f"{path}: {' '.join(str(error).split())}") from error
