"""Patterns that are compiled when first used. Most text never gets past the first search."""

import re
from typing import Any, AnyStr, cast


class _Uncompiled:
    def __init__(self, source: Any, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Kept, so that later uses cost what a compiled pattern's do.
        found = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def lazily(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast("re.Pattern[AnyStr]", _Uncompiled(source, flags))
