"""Users' regular expressions. They run on RE2, so that no text can make them slow."""

from functools import lru_cache
from typing import Any

import re2


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> Any:
    """In any letter case. Raises ValueError."""
    options = re2.Options()
    options.log_errors = options.case_sensitive = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")[:200]
        raise ValueError(
            f"RE2 does not accept it ({cause}); RE2 has no lookaround or backreferences"
        ) from None
