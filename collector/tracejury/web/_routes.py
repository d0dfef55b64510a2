"""Every page, behind one guard."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from tracejury.collector._access import ForbiddenError, Right
from tracejury.collector._app import status_of
from tracejury.collector._intake import MIB, BusyError, TooLargeError
from tracejury.trajectory import TracejuryError
from tracejury.web._signing_in import ask_for_a_token, rights_of
from tracejury.web._visit import Site, Visit, theme

LARGEST_UPLOAD, _MOST_FILES = 10 * MIB, 20
_AT_ONCE = {"pages": 4, "queries": 2, "workers": 1}
_MOST_WAITING = 32
_SECONDS_TO_ARRIVE = 60
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under no-referrer, a browser would post our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Page:
    method: str
    path: str
    right: Right | None
    handler: str
    """Named and not imported, so that the collector starts as quickly as without pages."""
    queue: str = "pages"


PAGES = (
    Page("GET", "/", Right.READ, "_overview:overview"),
    Page("GET", "/runs", Right.READ, "_runs:runs"),
    Page("GET", "/runs/{id:path}", Right.READ, "_run:one_run"),
    Page("GET", "/traces/{id:path}", Right.READ, "_run:one_run"),
    Page("GET", "/run", Right.READ, "_run:one_run"),
    Page("GET", "/run/case", Right.READ, "_run:as_case"),
    Page("GET", "/run/report", Right.READ, "_run:as_file", "workers"),
    Page("POST", "/run/label", Right.CHANGE, "_run:label"),
    Page("GET", "/spans", Right.READ, "_spans:spans"),
    Page("GET", "/releases", Right.READ, "_releases:releases"),
    Page("GET", "/releases/compare", Right.READ, "_comparing:two_versions"),
    Page("GET", "/releases/{id}", Right.READ, "_releases:one_decision"),
    Page("POST", "/releases/{id}/sign-off", Right.CHANGE, "_releases:sign_off"),
    Page("GET", "/sql", Right.READ, "_sql:editor", "queries"),
    Page("POST", "/sql", Right.READ, "_sql:editor", "queries"),
    Page("GET", "/try", Right.READ, "_trying:drop_zone"),
    Page("POST", "/try", Right.READ, "_trying:try_files", "workers"),
    Page("GET", "/sign-in", None, "_signing_in:sign_in_page"),
    Page("POST", "/sign-in", None, "_signing_in:sign_in"),
    Page("POST", "/sign-out", None, "_signing_in:sign_out"),
)


def routes(site: Site) -> list[Route]:
    queues = {name: anyio.CapacityLimiter(size) for name, size in _AT_ONCE.items()}
    return [
        Route(page.path, partial(_answer, site, page, queues[page.queue]), methods=[page.method])
        for page in PAGES
    ]


async def _answer(
    site: Site, page: Page, queue: anyio.CapacityLimiter, request: Request
) -> Response:
    visit = Visit(site, request, rights_of(request, site.access))
    try:
        _refuse_other_origins(visit)
        if page.right and Right.READ not in visit.rights:
            response = ask_for_a_token(visit)
        elif page.right and page.right not in visit.rights:
            raise ForbiddenError("this token may not change the store")
        elif queue.statistics().tasks_waiting >= _MOST_WAITING:
            raise BusyError("too many pages are being asked for; try again in a moment")
        else:
            if page.method == "POST":
                await _read_form(visit, LARGEST_UPLOAD if page.path == "/try" else MIB)
            response = await anyio.to_thread.run_sync(_handle, page, visit, limiter=queue)
    except HTTPException as error:
        response = visit.page("problem.html", error.status_code, problem=error.detail)
    except TracejuryError as error:
        response = visit.page("problem.html", status_of(error), problem=str(error))
    except (asyncio.CancelledError, ClientDisconnect):
        response = visit.page("problem.html", 503, problem="the server stopped before it was done")
    finally:
        await visit.form.close()
    policy = f"{theme().policy}; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
    response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
    return response


def _handle(page: Page, visit: Visit) -> Response:
    handler: Callable[[Visit], Response] = resolve_name(f"tracejury.web.{page.handler}")
    with visit.opened:
        return handler(visit)


def _refuse_other_origins(visit: Visit) -> None:
    """Another origin may link here, and no more: even timing a hidden request would leak."""
    request = visit.request
    visit.site.access.refuse_web_pages(request.headers)
    is_a_link = request.method != "POST" and request.headers.get("sec-fetch-dest") == "document"
    if visit.comes_from_elsewhere and not is_a_link:
        raise ForbiddenError("requests from another origin are refused")


async def _read_form(visit: Visit, largest: int) -> None:
    headers = visit.request.headers
    if "transfer-encoding" in headers:
        raise HTTPException(411, "the request must say how long it is")
    if int(headers.get("content-length", 0)) > largest:
        raise TooLargeError(f"that is over the limit of {largest // MIB} MiB")
    with anyio.move_on_after(_SECONDS_TO_ARRIVE):
        visit.form = await visit.request.form(max_files=_MOST_FILES, max_fields=20)
        return
    raise HTTPException(408, f"the request took over {_SECONDS_TO_ARRIVE} s to arrive")
