"""A folder that describes an agent: a manifest, and files beside it that win over it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracejury.jury._context import AgentContext
from tracejury.readers._inputs import OnNote
from tracejury.readers._settings import read_settings, read_text
from tracejury.readers._texts import Sheet, read_texts
from tracejury.semconv._content import ToolDefinition
from tracejury.semconv._dialects.payloads import read_tool_definitions
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import Typed, misspellings

_MANIFESTS = [
    f"{stem}.{kind}" for stem in ("agent", "manifest") for kind in ("yaml", "yml", "json")
]
_PROMPTS = [f"{stem}.{kind}" for stem in ("system_prompt", "system") for kind in ("md", "txt")]
_KNOWLEDGE = ("knowledge", "domain_knowledge", "knowledge.md")


class _Manifest(Typed):
    role: str | None = None
    goal: str | None = None
    business_case: str | None = None
    system_prompt: str | None = None
    knowledge: str | list[str] | dict[str, str] | None = None
    tools: Any = None
    memory: str | list[Any] | None = None
    metadata: Any = None


def read_context(folder: Path, note: OnNote) -> AgentContext:
    try:
        found = {path.name.lower(): path for path in sorted(folder.iterdir())}
    except OSError as error:
        raise TracejuryError(f"{folder}: {error.strerror}") from error

    def first(*names: str) -> Path | None:
        return next((_inside(folder, found[name]) for name in names if name in found), None)

    path = first(*_MANIFESTS)
    manifest = read_settings(path, _manifest) if path else _Manifest()
    prompt = first(*_PROMPTS) or _named(manifest.system_prompt, folder)
    tools = first("tools.json") or _named(manifest.tools, folder)
    memory = first("memory.jsonl") or _named(manifest.memory, folder)
    shots = first("few_shots.jsonl")
    knowledge = [
        it for path in filter(None, map(first, _KNOWLEDGE)) for it in read_texts(path, note)
    ]
    context = AgentContext(
        system_prompt=(read_text(prompt).strip() if prompt else manifest.system_prompt) or None,
        tools=read_settings(tools, _tools) if tools else _tools(manifest.tools),
        knowledge=tuple(knowledge or _knowledge(manifest.knowledge, folder, note)),
        memory=_memory([each for _, each in _lines(memory)] if memory else manifest.memory),
        few_shots=tuple(_few_shots(shots)) if shots else (),
        role=manifest.role,
        goal=manifest.goal,
        business_case=manifest.business_case,
    )
    if context == AgentContext():
        raise TracejuryError(
            f"{folder}: it holds no agent.yaml, system_prompt.md, tools.json or knowledge"
        )
    return context


def _manifest(value: Any) -> _Manifest:
    if not isinstance(value or {}, dict):
        raise ValueError("it must be an object, with keys such as role and system_prompt")
    manifest = _Manifest.model_validate(value or {})
    for slip in misspellings(manifest):
        raise ValueError(slip)
    if not isinstance(manifest.tools, str):
        _tools(manifest.tools)
    return manifest


def _named(value: object, folder: Path) -> Path | None:
    """A manifest may name a file in place of its text."""
    if not isinstance(value, str) or not 0 < len(value) < 200 or not value.isprintable():
        return None
    path = folder / value
    if not os.path.lexists(path):
        if len(value.split()) == 1 and (path.suffix[1:].isalpha() or value.endswith("/")):
            raise TracejuryError(f"{folder}: the manifest names {value}, which is not there")
        return None
    return _inside(folder, path)


def _inside(folder: Path, path: Path) -> Path:
    """A folder from someone else's repository must not have the user's files sent to a model."""
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise TracejuryError(f"{path}: it leads outside the folder {folder}")
    return path


def _tools(value: Any) -> tuple[ToolDefinition, ...] | None:
    if value is None:
        return None
    listed = value if isinstance(value, list) else [value]
    tools = read_tool_definitions([{"name": it} if isinstance(it, str) else it for it in listed])
    if any(tool.name == "*" for tool in tools):
        raise ValueError("each tool must be an object with a name")
    return tuple(tools)


def _knowledge(
    value: str | list[str] | dict[str, str] | None, folder: Path, note: OnNote
) -> Iterator[Sheet]:
    if isinstance(value, dict):
        yield from (Sheet(name, text) for name, text in value.items())
        return
    for each in [value] if isinstance(value, str) else value or ():
        path = _named(each, folder)
        yield from read_texts(path, note) if path else [Sheet("the manifest", each)]


def _memory(value: str | list[Any] | None) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else value or []
    return tuple(it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in listed)


def _few_shots(path: Path) -> Iterator[tuple[str, str]]:
    for number, shot in _lines(path):
        fields = {key.lower(): it for key, it in shot.items()} if isinstance(shot, dict) else {}
        if not fields.keys() >= {"q", "a"}:
            raise TracejuryError(f"{path}, line {number}: an example needs `q` and `a`")
        yield str(fields["q"]), str(fields["a"])


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise TracejuryError(f"{path}, line {number}: not JSON") from error
