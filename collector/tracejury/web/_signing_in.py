"""A browser sends no bearer token, so it trades one for a cookie that opens the pages alone.

The cookie is an expiry and a signature made with the token. So it outlasts a restart, holds for
every collector that has the token, and ends when the token is changed.
"""

import hmac
import re
import time
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from tracejury.collector._access import Access, Right
from tracejury.web._visit import Visit, see

_LIFE = 12 * 3_600
_COOKIE = re.compile(r"([0-9]{1,12})\.([0-9a-f]{64})")
_OWN_PAGE = re.compile(r"/(?![/\\])[\x21-\x7e]*")


def rights_of(request: Request, access: Access) -> Right:
    if borne := access.of_bearer(request.headers.get("authorization", "")):
        return borne
    found = _COOKIE.fullmatch(request.cookies.get(_name(request), ""))
    if not found or int(found[1]) < time.time():
        return Right(0)
    return access.of_proof(found[2].encode(), partial(_signature, found[1]))


def ask_for_a_token(visit: Visit, status: int = 401, problem: str = "") -> Response:
    url = visit.request.scope
    here = b"?".join(filter(None, (url["raw_path"], url["query_string"]))).decode("latin-1")
    is_a_page = visit.request.method != "POST" and visit.request.url.path != "/sign-in"
    after = here if is_a_page else visit.asked("next")
    page = visit.page("sign_in.html", status, problem=problem, after=after)
    page.headers["WWW-Authenticate"] = "Bearer"
    return page


def sign_in_page(visit: Visit) -> Response:
    return see("/") if visit.site.access.is_open else ask_for_a_token(visit, 200)


def sign_in(visit: Visit) -> Response:
    token, after = visit.asked("token").strip().encode(), visit.asked("next")
    if Right.READ not in (rights := visit.site.access.of_proof(token)):
        problem = "That token may only send telemetry." if rights else "That token is not known."
        return ask_for_a_token(visit, problem=problem)
    expiry = str(int(time.time()) + _LIFE)
    response = see(after if _OWN_PAGE.fullmatch(after) else "/")
    response.set_cookie(
        _name(visit.request),
        f"{expiry}.{_signature(expiry, token).decode()}",
        max_age=_LIFE,
        httponly=True,
        # Strict would ask for the token again at each link from another tool.
        samesite="lax",
        secure=visit.request.headers.get("origin", str(visit.request.url)).startswith("https:"),
    )
    return response


def sign_out(visit: Visit) -> Response:
    response = see("/sign-in")
    response.delete_cookie(_name(visit.request))
    return response


def _name(request: Request) -> str:
    """Cookies are not kept apart by port."""
    return f"tracejury-{request.headers.get('host', '').rpartition(':')[2].encode().hex()[:10]}"


def _signature(expiry: str, token: bytes) -> bytes:
    return hmac.new(token, f"pages until {expiry}".encode(), "sha256").hexdigest().encode()
