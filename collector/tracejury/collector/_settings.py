"""A collector's settings: from its file, then the environment, then the flags."""

import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    ValidationError,
    model_validator,
)

from tracejury.readers._durations import read_duration
from tracejury.readers._settings import read_settings
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import Typed, first_fault, letters, unknown_key

_LEAST_MEMORY = 10**9


def _seconds(value: Any) -> Any:
    length = read_duration(value) if isinstance(value, str) else value
    return length.total_seconds() if isinstance(length, timedelta) else value


def _with_unit(value: Any) -> Any:
    """A bare 30 could be meant as days, and would delete everything in half a minute."""
    if isinstance(value, timedelta) or (isinstance(value, str) and read_duration(value)):
        return _seconds(value)
    raise ValueError("give a time with its unit, such as 12h or 30d")


def _enough(memory: int) -> int:
    if memory < _LEAST_MEMORY:
        raise ValueError("give at least 1GB")
    return memory


def _listed(value: Any) -> Any:
    if isinstance(value, str | int):
        return [each.strip() for each in str(value).split(",") if each.strip()]
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _token(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("a token must be printable ASCII")
    return value.strip()


def _headers(value: Any) -> Any:
    """As in OTEL_EXPORTER_OTLP_HEADERS."""
    if not isinstance(value, str):
        return value
    pairs = [each.partition("=") for each in _listed(value)]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError("write headers as name=value, with commas between them")
    return {name.strip(): unquote(text).strip() for name, _, text in pairs}


_POSITIVE = Field(gt=0, allow_inf_nan=False)
_LOWER = BeforeValidator(_lower)
_Seconds = Annotated[float, _POSITIVE, BeforeValidator(_seconds)]
_Port = Annotated[int, Field(ge=0, le=65535)]
_Token = Annotated[str, AfterValidator(_token)]
_Tokens = Annotated[tuple[_Token, ...], BeforeValidator(_listed), Field(repr=False)]
_Headers = Annotated[dict[str, str], BeforeValidator(_headers), Field(repr=False)]
_Masked = Annotated[Literal["secrets", "personal"], _LOWER]


class Settings(Typed):
    db: Path | None = None
    host: str = "127.0.0.1"
    grpc_port: _Port = 4317
    http_port: _Port = 4318
    memory: Annotated[ByteSize, AfterValidator(_enough)] = ByteSize(2 * 10**9)

    score: bool = True
    history: bool = True
    idle_timeout: _Seconds = 30.0
    workers: Annotated[int, Field(ge=0, le=256)] = 0
    score_timeout: _Seconds | None = None

    token: Annotated[_Token, Field(repr=False)] = ""
    send_token: _Tokens = ()
    read_token: _Tokens = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None

    retention: Annotated[float, _POSITIVE, BeforeValidator(_with_unit)] | None = None
    drop_non_agent: bool = False
    mask: Annotated[frozenset[_Masked], BeforeValidator(_listed)] = frozenset()

    forward_to: Annotated[str | None, Field(repr=False)] = None
    forward_protocol: Annotated[Literal["http/protobuf", "grpc"], _LOWER] = "http/protobuf"
    forward: Annotated[Literal["all", "spans", "scores"], _LOWER] = "all"
    forward_headers: _Headers = Field(default_factory=dict)
    webhook: Annotated[str | None, Field(repr=False)] = None
    webhook_headers: _Headers = Field(default_factory=dict)
    outbox_size: ByteSize = ByteSize(2**30)

    @model_validator(mode="after")
    def _has_no_strays(self) -> Self:
        for key in self.model_extra or ():
            raise ValueError(unknown_key(key, Settings.model_fields))
        return self

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise TracejuryError(first_fault(error)) from None


def gather_settings(config: Path | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Each layer is checked alone, so that a fault is told with its place."""
    settings = read_settings(config, lambda value: _filed(value, config.parent)) if config else {}
    for name in Settings.model_fields:
        variable = f"TRACEJURY_{name.upper()}"
        if text := os.environ.get(variable, "").strip():
            settings[name] = _checked(name, text, variable)
        if (value := flags.get(name)) is not None:
            settings[name] = _checked(name, value, f"--{name.replace('_', '-')}")
    return settings


def _checked(name: str, value: Any, place: str) -> Any:
    try:
        Settings.model_validate({name: value})
    except ValidationError as error:
        raise TracejuryError(f"{place}: {first_fault(error).partition(': ')[2]}") from None
    return value


def _filed(value: Any, folder: Path) -> dict[str, Any]:
    """The file's other keys are the options of an evaluation, and are checked with those."""
    names = {letters(name): name for name in Settings.model_fields}
    top = {letters(key): each for key, each in value.items()} if isinstance(value, dict) else {}
    for key in top.keys() & names.keys():
        raise ValueError(f"{names[key]} belongs under the key collector")
    if not isinstance(section := top.get("collector") or {}, dict):
        raise ValueError("collector must be an object, with keys such as retention")
    try:
        settings = Settings.model_validate(section)
    except ValidationError as error:
        raise ValueError(f"collector: {first_fault(error)}") from None
    paths = {name: folder / path.expanduser() for name, path in settings if isinstance(path, Path)}
    return {names[letters(key)]: each for key, each in section.items() if each is not None} | paths
