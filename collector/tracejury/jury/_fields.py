"""What the forms that a model fills in have in common."""

from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

# The grammars of llama.cpp and Ollama keep only an integer within its bounds.
Score = Annotated[
    float, Field(ge=0, le=10, allow_inf_nan=False, json_schema_extra={"type": "integer"})
]


def at_most(characters: int) -> Any:
    """Makes a model that decodes by the schema end its reply. A longer one still counts."""
    return Field(json_schema_extra={"maxLength": characters})


@cache
def form_of(title: str, names: tuple[str, ...], entry: type[BaseModel]) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(names, entry)
    return create_model(title, **fields)
