"""One request for a page: what was asked, by whom, and of which store."""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from tracejury.collector._access import Access, Right
from tracejury.collector._connection import Connection

if TYPE_CHECKING:
    from tracejury.writers._html._theme import Theme

Row = dict[str, Any]
AMONG_IDS = "IN (SELECT unnest($ids::JSON::VARCHAR[]))"
# Browsers rewrite a path of dots, and routes stop at a line's end.
_FITS_A_PATH = re.compile(r"\w[^\x00-\x1f\x7f]{0,200}")
_PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class Site:
    open_store: Callable[[], AbstractContextManager[Connection]]
    access: Access
    receives: bool
    """Whether this address also takes OTLP."""
    is_a_lake: bool = False
    masked: Callable[[str], str] = str
    """For what visitors write."""


def theme() -> "Theme":
    from tracejury.writers._html import _theme  # Not for a collector that no one looks at.

    return _theme.theme("tracejury.web")


def address(path: str, given: Mapping[str, Any] | None = None, **more: Any) -> str:
    """Without the parameters that have no value."""
    pairs = {**(given or {}), **more}.items()
    query = urlencode({name: value for name, value in pairs if value not in (None, "")})
    return f"{path}?{query}" if query else path


def run_url(run_id: str) -> str:
    if _FITS_A_PATH.fullmatch(run_id):
        return f"/runs/{quote(run_id, safe='')}"
    return address("/run", id=run_id)


def see(url: str) -> Response:
    return RedirectResponse(url, 303)


def download(content: str | bytes | memoryview, name: str, media_type: str) -> Response:
    plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[-100:].lstrip(".")
    headers = {"Content-Disposition": f'attachment; filename="{plain}"'}
    return Response(content, headers=headers, media_type=media_type)


@dataclass
class Visit:
    site: Site
    request: Request
    rights: Right
    form: FormData = field(default_factory=FormData)
    opened: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def store(self) -> Connection:
        return self.opened.enter_context(self.site.open_store())

    @property
    def comes_from_elsewhere(self) -> bool:
        """Another site, or another port, has led the browser here."""
        return self.request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")

    def asked(self, name: str) -> str:
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value if isinstance(value, str) else ""

    def count(self, name: str) -> int | None:
        if not (text := self.asked(name).strip()):
            return None
        if not re.fullmatch("[0-9]{1,9}", text):
            raise HTTPException(400, f"{name} must be a whole number, not {text!r:.40}")
        return int(text)

    def rows(self, query: str, **parameters: Any) -> list[Row]:
        """No text of a trace, or of a visitor, is ever a part of the query."""
        used = {name: parameters[name] for name in _PARAMETER.findall(query)}
        return list(self.store._select(query, used).to_pylist())

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        text = theme().render(
            template,
            visit=self,
            may_change=Right.CHANGE in self.rights and not self.site.is_a_lake,
            address=address,
            run_url=run_url,
            **values,
        )
        return HTMLResponse(text, status)
