"""A collector's settings: from its file, then the environment, then the flags."""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    ValidationError,
    model_validator,
)

from tracejury.collector._log import log
from tracejury.readers._durations import read_duration
from tracejury.readers._settings import read_settings
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import Typed, first_fault, letters, nearest, unknown_key

_PREFIX = "TRACEJURY_"
_LEAST_MEMORY = 2 * 10**9
_TOKENS = ("token", "send_token", "read_token")
_IN_QUOTES = "put it in quotes"


def _seconds(value: Any) -> Any:
    length = read_duration(value) if isinstance(value, str) else value
    if isinstance(length, timedelta):
        return length.total_seconds()
    if isinstance(value, bool) or not re.fullmatch(r"\s*[-+.\de]+\s*", str(value)):
        raise ValueError("give a number of seconds, or a time such as 90s or 5min")
    return value


def _with_unit(value: Any) -> Any:
    """A bare 30 could be meant as days, and would delete everything in half a minute."""
    if not isinstance(value, timedelta) and not read_duration(str(value)):
        raise ValueError("give a time with its unit, such as 12h or 30d; or off")
    if re.search(r"[\d\s]m$", _lower(str(value))):
        raise ValueError("m could be minutes or months: write min, or give days, such as 180d")
    return _seconds(value)


def _is_off(value: Any) -> bool:
    return value is False or _lower(value) in ("off", "none", "no", "false")


def _lake(value: Any) -> Any:
    return "off" if _is_off(value) else os.fspath(value) if isinstance(value, Path) else value


def _size(value: Any) -> Any:
    """Also as Kubernetes writes it, such as 4Gi."""
    return f"{value}B" if isinstance(value, str) and value.endswith("i") else value


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"the home folder of {path} is not known") from None


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _enough(memory: int) -> int:
    if memory < _LEAST_MEMORY:
        raise ValueError("give at least 2GB")
    return memory


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [each.strip() for each in value.split(",") if each.strip()]
    return [value] if isinstance(value, int | float) else value


def _masked(value: Any) -> Any:
    names = [] if _is_off(value) else _listed(value)
    if not isinstance(names, list | tuple | set | frozenset):
        return value
    if any(_lower(name) not in ("secrets", "personal") for name in names):
        raise ValueError("give secrets, personal, both with a comma, or off")
    return list(map(_lower, names))


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _is_as_typed(value: Any) -> bool:
    """YAML makes 1.5 of 1.50."""
    return type(value) in (str, int)


def _token(value: Any) -> str:
    if not _is_as_typed(value):
        raise ValueError(f"a token must be text: {_IN_QUOTES}")
    token = str(value).strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("a token must be printable ASCII")
    return token


def _headers(value: Any) -> Any:
    """As in OTEL_EXPORTER_OTLP_HEADERS."""
    if isinstance(value, Mapping):
        # Checked here, since pydantic would repeat the name, which may hold the value by mistake.
        if not all(map(_is_as_typed, (*value, *value.values()))):
            raise ValueError("write each header as name: value, with the value in quotes")
        return value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ",".join(value)
    if not isinstance(value, str):
        return value
    pairs = [each.partition("=") for each in _listed(value)]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError("write headers as name=value, with commas between them")
    return {name.strip(): unquote(text).strip() for name, _, text in pairs}


_POSITIVE = Field(gt=0, allow_inf_nan=False)
_LOWER = BeforeValidator(_lower)
_Seconds = Annotated[float, _POSITIVE, BeforeValidator(_seconds)]
_Age = Annotated[float, _POSITIVE, BeforeValidator(_with_unit)]
_Count = Annotated[int, Field(ge=0), BeforeValidator(_not_a_switch)]
_Port = Annotated[_Count, Field(le=65535)]
_Path = Annotated[Path, AfterValidator(_expanded)]
_Size = Annotated[ByteSize, BeforeValidator(_size)]
_Token = Annotated[str, BeforeValidator(_token)]
_Tokens = Annotated[tuple[_Token, ...], BeforeValidator(_listed), Field(repr=False)]
_Headers = Annotated[dict[str, str], BeforeValidator(_headers), Field(repr=False)]


class Settings(Typed):
    db: _Path | None = None
    host: str = "127.0.0.1"
    grpc_port: _Port = 4317
    http_port: _Port = 4318
    memory: Annotated[_Size, AfterValidator(_enough)] = ByteSize(4 * 10**9)

    score: bool = True
    history: bool = True
    idle_timeout: _Seconds = 30.0
    workers: Annotated[_Count, Field(le=256)] = 0
    score_timeout: _Seconds | None = None

    token: Annotated[_Token, Field(repr=False)] = ""
    send_token: _Tokens = ()
    read_token: _Tokens = ()
    tls_cert: _Path | None = None
    tls_key: _Path | None = None

    retention: Annotated[
        _Age | None, BeforeValidator(lambda age: None if _is_off(age) else age)
    ] = None
    drop_non_agent: bool = False
    mask: Annotated[frozenset[Literal["secrets", "personal"]], BeforeValidator(_masked)] = (
        frozenset()
    )

    forward_to: Annotated[str | None, Field(repr=False)] = None
    forward_protocol: Annotated[Literal["http/protobuf", "grpc"], _LOWER] = "http/protobuf"
    forward: Annotated[Literal["all", "spans", "scores"], _LOWER] = "all"
    forward_headers: _Headers = Field(default_factory=dict)
    webhook: Annotated[str | None, Field(repr=False)] = None
    webhook_headers: _Headers = Field(default_factory=dict)
    outbox_size: _Size = ByteSize(2**30)

    lake: Annotated[str | None, BeforeValidator(_lake), Field(repr=False)] = None
    lake_every: _Seconds = 60.0

    @model_validator(mode="after")
    def _has_no_strays(self) -> Self:
        for key in self.model_extra or ():
            if (name := _without_value(key)) != key:
                raise ValueError(f"'{name:.60}…' is not a key: write key: value, with the space")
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
    settings = _read(config) if config else {}
    _warn_of_slips()
    for name in Settings.model_fields:
        variable = f"{_PREFIX}{name.upper()}"
        if text := os.environ.get(variable, "").strip():
            settings[name] = _checked(name, text, variable)
        if (value := flags.get(name)) is not None:
            settings[name] = _checked(name, value, f"--{name.replace('_', '-')}")
    return settings


def _warn_of_slips() -> None:
    """Only of near misses: other parts of the product, and Kubernetes, set such variables too."""
    # `--scorer` is no setting of the collector's own, but is spelt nearly as `score` is.
    known = [name.upper() for name in (*Settings.model_fields, "scorer", "scorers")]
    for name in (each.removeprefix(_PREFIX) for each in os.environ if each.startswith(_PREFIX)):
        if name not in known and (meant := nearest(name, known, surely=True)):
            log.warning(
                "%s is no setting: did you mean %s?", ascii(_PREFIX + name), _PREFIX + meant
            )


def _checked(name: str, value: Any, place: str) -> Any:
    try:
        Settings.model_validate({name: value})
    except ValidationError as error:
        raise TracejuryError(f"{place}: {first_fault(error).partition(': ')[2]}") from None
    return value


def _without_value(key: object) -> str:
    """For want of a space after its colon, a key can have a secret stuck to it."""
    return re.split(r"[:=\s]", str(key).strip())[0]


def _read(config: Path) -> dict[str, Any]:
    try:
        return read_settings(config, lambda value: _filed(value, config.parent))
    except TracejuryError as error:
        # YAML takes a secret that starts with * or ! for an alias or a tag, and quotes it.
        found = re.match(r"(.*?: line \d+): .*?\b(alias|tag)\b", str(error))
        if found and isinstance(error.__cause__, yaml.YAMLError):
            fix = f"if a value starts with * or !, {_IN_QUOTES}"
            raise TracejuryError(f"{found[1]}: an unknown YAML {found[2]}; {fix}") from None
        raise


def _filed(value: Any, folder: Path) -> dict[str, Any]:
    """The file's other keys are the options of an evaluation, and are checked with those."""
    names = {letters(name): name for name in Settings.model_fields}
    top = value if isinstance(value, dict) else {}
    for key in top:
        if name := names.get(letters(_without_value(key))):
            raise ValueError(f"{name} belongs under the key collector")
    section = next((each for key, each in top.items() if letters(key) == "collector"), None) or {}
    if not isinstance(section, dict):
        raise ValueError("collector must be an object, with keys such as retention")
    for key, each in section.items():
        # To YAML, one that starts with # or & is no value, and would leave the collector open.
        if each in (None, "") and (name := names.get(letters(key))) in _TOKENS:
            raise ValueError(f"collector: {name}: it has no value; {_IN_QUOTES}, or leave it out")
    section = {key: None if each == "" else each for key, each in section.items()}
    try:
        settings = Settings.model_validate(section)
    except ValidationError as error:
        raise ValueError(f"collector: {first_fault(error)}") from None
    paths = {name: folder / path for name, path in settings if isinstance(path, Path)}
    if (lake := settings.lake) and lake != "off" and "://" not in lake:
        paths["lake"] = folder / _expanded(Path(lake))
    return {names[letters(key)]: each for key, each in section.items() if each is not None} | paths
