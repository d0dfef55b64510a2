"""Templates, with the one style sheet and the one script that a page may use."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tracejury.writers._html._figures import FILTERS
from tracejury.writers._plain import printable

# Instructions are hidden in these, and a highlight on them would look empty.
_INVISIBLE = re.compile("[\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")


class Theme:
    """The report's templates, and those of any further packages."""

    def __init__(self, *more: str) -> None:
        packages = ("tracejury.writers._html", *more)
        style, script = (_joined(packages, suffix) for suffix in (".css", ".js"))
        self.policy = (
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
            "img-src data:; base-uri 'none'; require-trusted-types-for 'script'"
        )
        self._templates = Environment(
            loader=ChoiceLoader([PackageLoader(each) for each in packages]),
            autoescape=True,
            finalize=_visible,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters |= FILTERS
        self._templates.globals |= {"style": Markup(style), "script": Markup(script)}

    def render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(template).render(values)


theme = cache(Theme)
"""Compiling the templates takes longer than filling them."""


def _joined(packages: tuple[str, ...], suffix: str) -> str:
    folders = (sorted(files(each).joinpath("assets").iterdir(), key=str) for each in packages)
    found = (file for folder in folders for file in folder if file.name.endswith(suffix))
    return "".join(file.read_text(encoding="ascii") for file in found)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _visible(value: Any) -> Any:
    if type(value) is not str:
        return "" if value is None else value
    if value.isprintable():
        return value
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], printable(value))
