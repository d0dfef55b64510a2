"""The variables that hold a provider's key and address, and taking them from a `.env` file."""

import os
import re
from collections.abc import Iterable, Mapping
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values

from tracejury.readers._settings import read_text
from tracejury.trajectory import TracejuryError

_OTHER_PREFIXES = {
    "azure": ("AZURE_",),
    "bedrock": ("AWS_",),
    "gemini": ("GEMINI_", "GOOGLE_"),
    "huggingface": ("HUGGINGFACE_", "HF_"),
    "sagemaker": ("AWS_",),
    "vertex": ("VERTEX", "GOOGLE_"),
}
_BY_NAME_ALONE = {"claude": "anthropic", "gemini": "vertex"}
_KEY = re.compile(r".*_(?:KEY|KEY_ID|TOKEN|CREDENTIALS)|.*BEARER_TOKEN.*")
_ADDRESS = re.compile(r".*_(?:API_BASE|BASE_URL)")
_SETTING = re.compile(r".*_(?:API_VERSION|REGION|REGION_NAME|PROJECT|LOCATION|ORGANIZATION)")


def provider_of(model: str) -> str:
    provider, slash, _ = model.partition("/")
    return provider if slash else _BY_NAME_ALONE.get(model.partition("-")[0], "openai")


def _variables(provider: str, among: Mapping[str, str], kind: re.Pattern[str]) -> dict[str, str]:
    word = re.split("[_-]", provider)[0]
    prefixes = _OTHER_PREFIXES.get(word, (word.upper(),))
    return {k: v for k, v in among.items() if v and k.startswith(prefixes) and kind.fullmatch(k)}


def addresses(model: str) -> dict[str, str]:
    return dict(sorted(_variables(provider_of(model), os.environ, _ADDRESS).items()))


def has_key(provider: str) -> bool:
    return bool(_variables(provider, os.environ, _KEY))


def key_options(model: str) -> dict[str, str]:
    """OpenAI's client calls no server without a key, though a local one needs none."""
    keyless = provider_of(model) == "openai" and not os.environ.get("OPENAI_API_KEY")
    return {"api_key": "none"} if keyless and addresses(model) else {}


def load_env(path: Path, providers: Iterable[str]) -> None:
    """Takes only what these providers read, and nothing that the environment has already."""
    # With interpolation, the file could put any of the user's secrets into an address.
    read = dotenv_values(stream=StringIO(read_text(path)), interpolate=False)
    filed = {name.upper(): value for name, value in read.items() if value and "\0" not in value}
    taken: dict[str, str] = {}
    for provider in providers:
        taken |= _variables(provider, filed, _KEY) | _variables(provider, filed, _SETTING)
        if not _variables(provider, os.environ, _ADDRESS):
            taken |= _safe_addresses(provider, filed, path)
    os.environ.update({name: value for name, value in taken.items() if not os.environ.get(name)})


def _safe_addresses(provider: str, filed: Mapping[str, str], path: Path) -> dict[str, str]:
    """A file in someone else's repository must not send the user's own key elsewhere."""
    found = _variables(provider, filed, _ADDRESS)
    own = [k for k, v in _variables(provider, os.environ, _KEY).items() if filed.get(k) != v]
    if found and own:
        raise TracejuryError(
            f"{path} sets {min(found)}, which would be sent the {min(own)} of your environment: "
            "set both in the same place"
        )
    return found
