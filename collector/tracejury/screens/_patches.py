"""The files and lines of a patch: a unified diff, or the form that `apply_patch` takes."""

import re
from collections.abc import Iterator

from tracejury.screens._deeds import Write
from tracejury.screens._place import Place

_HEADER = re.compile(
    r"^(?:\*\*\* (?P<verb>Add File|Update File|Delete File|Move to): (?P<named>.+?)"
    r"|--- (?P<old>[^\t\r\n]+)[^\n]*\n\+\+\+ (?P<new>[^\t\r\n]+)[^\n]*?)\r?$",
    re.MULTILINE,
)
_NO_FILE = "/dev/null"


def writes_of_patch(patch: str, place: Place) -> Iterator[Write]:
    headers = list(_HEADER.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch)]
    for header, end in zip(headers, ends, strict=False):
        removes = header["verb"] == "Delete File" or header["new"] == _NO_FILE
        path = header["named"] or header["old" if removes else "new"].strip('"')
        path = path if header["verb"] else re.sub(r"^[ab]/", "", path)
        write = write_of_hunks(place.resolve(path.strip()), patch[header.end() : end])
        yield write._replace(removes=removes)


def write_of_hunks(path: str, hunks: str) -> Write:
    """Context counts as both text and replaced, so that an added line is seen in its setting."""
    lines = hunks.splitlines()
    after, before = (
        "\n".join(line[1:] for line in lines if line.startswith((sign, " "))) for sign in "+-"
    )
    return Write(path, after, before)
