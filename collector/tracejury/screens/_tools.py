"""What a call does, from the tool's name and the arguments that coding agents give it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from tracejury.screens._deeds import Contact, Deeds, Write
from tracejury.screens._hosts import hosts_in
from tracejury.screens._patches import write_of_hunks, writes_of_patch
from tracejury.screens._place import Place

Action = Literal["read", "write", "exec", "network", "mcp", "other"]
Arguments = Mapping[str, Any]

_TOOLS: dict[Action, str] = {
    "read": """read cat open grep glob ls view readfile readmanyfiles readtextfile readmultiplefiles
        listdir listdirectory searchfilecontent grepsearch grepfiles notebookread viewimage rg""",
    "write": """edit multiedit write create notebookedit editnotebook applypatch patch strreplace
        searchreplace replace writefile editfile createfile writetofile strreplaceeditor
        strreplacebasededittool delete deletefile movefile""",
    "exec": """bash shell sh zsh run exec terminal shellcommand execcommand localshell unifiedexec
        containerexec runshellcommand runterminalcmd runterminalcommand runcommand executecommand
        executebash runinterminal writestdin powershell monitor""",
    "network": "webfetch websearch fetch curl googlewebsearch httprequest",
}
_ACTIONS = {name: action for action, names in _TOOLS.items() for name in names.split()}
_MCP = re.compile(r"mcp(?:__|:)", re.IGNORECASE)
_RUNS = (
    r"(?!.*(?:slash|sql|query|debug|gdb))"
    r".*(?:bash|ssh|shell|exec|run|command|terminal|process|curl|unknown)"
)
_PATHS = (
    *("file_path", "filePath", "absolute_path", "notebook_path", "target_file", "path", "file"),
    *("target_notebook", "dir_path", "target_directory", "paths", "destination", "target"),
)
_COMMANDS = ("command", "cmd", "script", "chars", "target")
_FOLDERS = ("workdir", "working_directory", "cwd", "directory", "dir_path")
_TEXTS = (
    *("new_string", "new_str", "newText", "new_source", "content", "contents", "file_text"),
    *("code_edit", "insert_text", "text"),
)
_OLD_TEXTS = ("old_string", "old_str", "oldText")
_PATCHES = ("patch", "diff", "input", "command", "content")
_ADDRESSES = ("url", "urls", "uri", "host", "target")
_BODIES = ("body", "data", "json", "files")


def action_of(tool: str) -> Action:
    return "mcp" if _MCP.match(tool) else _ACTIONS.get(_letters(tool), "other")


def command_of(tool: str, arguments: Arguments) -> str | None:
    """The command line, if the call runs one. An unknown tool may, if its name suggests so."""
    action, name = _own_action(tool), tool.lower()
    may_run = action not in ("read", "write") and re.match(_RUNS, name)
    keys = _COMMANDS if action == "exec" else _COMMANDS[:2] if may_run else ()
    given = next((arguments[key] for key in keys if arguments.get(key)), None)
    if not isinstance(given, str | list):
        return None
    line, words = ("", given) if isinstance(given, list) else (given, arguments.get("args"))
    if not isinstance(words, list):
        return line
    import shlex

    return f"{line} {shlex.join(map(str, words))}".strip()


def deeds_of(tool: str, arguments: Arguments, place: Place) -> Deeds:
    deeds, action = Deeds(), _own_action(tool)
    if command := command_of(tool, arguments):
        from tracejury.screens._shell import add_deeds  # Only a command pays for the grammar.

        add_deeds(command, place.moved_to(_first(arguments, _FOLDERS)), deeds)
    if action == "read" or (action == "write" and arguments.get("command") == "view"):
        deeds.reads += map(place.resolve, _all(arguments, _PATHS))
    elif action == "write":
        deeds.writes += _writes(_letters(tool), arguments, place)
    elif not deeds.contacts:
        deeds.contacts += _contacts(arguments, fetches=action == "network")
    return deeds


def texts_in(value: Any) -> Iterator[str]:
    """Every string in the arguments, at any depth."""
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), str):
            yield item
        elif isinstance(item, Mapping | list):
            stack += reversed(list(item.values() if isinstance(item, Mapping) else item))


def _own_action(tool: str) -> Action:
    """An MCP server's `write_file` writes as any other does."""
    return _ACTIONS.get(_letters(re.split(r"__|:", tool)[-1]), "other")


def _letters(tool: str) -> str:
    return re.sub(r"[^a-z]", "", tool.lower().removeprefix("functions."))


def _writes(tool: str, arguments: Arguments, place: Place) -> Iterator[Write]:
    paths = [place.resolve(path) for path in _all(arguments, _PATHS)]
    if tool.endswith("patch") or not paths or "diff" in arguments:
        patch = _first(arguments, _PATCHES)
        if found := list(writes_of_patch(patch, place)):
            yield from found
            return
        if "diff" in arguments:
            yield from (write_of_hunks(path, patch) for path in paths)
            return
    if "source" in arguments and tool.endswith("movefile"):
        yield Write(place.resolve(_first(arguments, ("source",))), removes=True)
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) and edits else [arguments]:
        given = edit if isinstance(edit, Mapping) else {}
        for path in paths:
            yield Write(path, _first(given, _TEXTS), _first(given, _OLD_TEXTS), "delete" in tool)


def _contacts(arguments: Arguments, *, fetches: bool) -> Iterator[Contact]:
    sends = any(arguments.get(key) for key in _BODIES)
    sends |= str(arguments.get("method")).upper() in ("POST", "PUT", "PATCH")
    if not fetches:
        addresses = [each for each in _all(arguments, _ADDRESSES) if "://" in each]
        addresses += _all(arguments, ("host",))
    elif not (addresses := list(_all(arguments, _ADDRESSES))):
        addresses = re.findall(r"https?://\S+", _first(arguments, ("prompt",)))
    yield from (Contact(host, sends) for host in hosts_in(addresses))


def _all(arguments: Arguments, keys: tuple[str, ...]) -> Iterator[str]:
    return (text for key in keys for text in texts_in(arguments.get(key)) if text)


def _first(arguments: Arguments, keys: tuple[str, ...]) -> str:
    return next(_all(arguments, keys), "")
