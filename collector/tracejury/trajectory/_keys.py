"""Keys as people type them: in any letter case, and sometimes misspelt."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

_SURELY_MEANT, _PERHAPS_MEANT = 0.82, 0.6
_LONGEST_KEY = 60
_OTHER_WORDS = {
    **dict.fromkeys(("answer", "expectedanswer", "groundtruth", "output"), "expected_output"),
    **dict.fromkeys(("toolcalls", "expectedtools", "expectedcalls"), "expected_tool_calls"),
}


class Typed(BaseModel):
    """What a person wrote. Unknown keys are kept, so that they can be pointed out."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _respelt(cls, fields: Any) -> Any:
        """Or "Forbidden-Tools" would be kept as some other key, and forbid nothing."""
        if not isinstance(fields, dict):
            return fields
        known = {letters(name): name for name in cls.model_fields}
        respelt: dict[str, Any] = {}
        for key, value in fields.items():
            name = known.get(letters(key), str(key))
            if name in respelt:
                raise ValueError(f"{name} is set twice")
            respelt[name] = value
        # A key with nothing after it is as good as left out.
        return {k: v for k, v in respelt.items() if v is not None or k not in cls.model_fields}


def letters(key: object) -> str:
    return "".join(filter(str.isalnum, str(key).lower()))


def nearest(key: str, names: Iterable[str], *, surely: bool = False) -> str | None:
    known = {letters(name): name for name in names}
    cutoff = _SURELY_MEANT if surely else _PERHAPS_MEANT
    typed = letters(key[:_LONGEST_KEY])
    swapped = [each for each in known if sorted(each) == sorted(typed)]
    return next(
        (known[each] for each in swapped or get_close_matches(typed, known, 1, cutoff)), None
    )


def unknown_key(key: str, names: Iterable[str]) -> str:
    names = list(names)
    other_word = _OTHER_WORDS.get(letters(key))
    meant = other_word if other_word in names else nearest(key, names)
    return f"{key[:_LONGEST_KEY]!r} is not a key" + (f": did you mean {meant}?" if meant else "")


def misspellings(typed: Typed) -> list[str]:
    """A line for each unknown key that is very like a known one which was left out."""
    unset = [name for name in type(typed).model_fields if name not in typed.model_fields_set]
    slips = [key for key in typed.model_extra or () if nearest(key, unset, surely=True)]
    return [unknown_key(key, unset) for key in slips]


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message
