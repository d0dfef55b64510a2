"""Who may talk to the collector."""

import hmac
import ipaddress
from collections.abc import Callable, Mapping, Sequence
from enum import Flag, auto
from urllib.parse import urlsplit

from tracejury.trajectory import TracejuryError

TOKEN_VARIABLE = "TRACEJURY_TOKEN"


class Right(Flag):
    SEND = auto()
    READ = auto()
    CHANGE = auto()


_EVERY_RIGHT = Right.SEND | Right.READ | Right.CHANGE
_DEEDS = {Right.SEND: "send telemetry", Right.READ: "read", Right.CHANGE: "change the store"}


class NoTokenError(TracejuryError):
    pass


class ForbiddenError(TracejuryError):
    pass


class Access:
    """With no token at all, it lets in any local process, and no web page."""

    def __init__(
        self, send: Sequence[str] = (), read: Sequence[str] = (), change: Sequence[str] = ()
    ) -> None:
        self._rights: dict[bytes, Right] = {}
        for tokens, rights in ((send, Right.SEND), (read, Right.READ), (change, _EVERY_RIGHT)):
            for token in filter(None, tokens):
                if self._rights.setdefault(token.encode(), rights) != rights:
                    raise TracejuryError("token, send_token and read_token must all differ")
        self.is_open = not self._rights

    def entrust(self, token: str) -> None:
        """Give every right to one more token."""
        self._rights[token.encode()] = _EVERY_RIGHT

    def require(self, right: Right, authorization: str) -> None:
        if not (held := self.of_bearer(authorization)):
            raise NoTokenError(
                "this collector needs a token, sent as `Authorization: Bearer TOKEN`; "
                f"commands take it from {TOKEN_VARIABLE}"
            )
        if right not in held:
            raise ForbiddenError(f"this token may not {_DEEDS[right]}")

    def of_bearer(self, authorization: str) -> Right:
        scheme, _, offered = authorization.partition(" ")
        return self.of_proof(offered.strip().encode() if scheme.lower() == "bearer" else b"")

    def of_proof(self, proof: bytes, derive: Callable[[bytes], bytes] = bytes) -> Right:
        """The rights of the token from which `derive` makes the proof."""
        if self.is_open:
            return _EVERY_RIGHT
        held = [
            it for token, it in self._rights.items() if hmac.compare_digest(proof, derive(token))
        ]
        return held[0] if held else Right(0)

    def refuse_web_pages(self, headers: Mapping[str, str]) -> None:
        host = headers.get("host", "")
        # A page can point its own name at 127.0.0.1, and then is of the same origin as we are.
        # Where a token is needed it gains nothing by that, and any name may be ours.
        if self.is_open and not is_loopback(_hostname(host)):
            raise ForbiddenError("without tokens, the Host must be localhost or a loopback address")
        origin = headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            raise ForbiddenError("requests from another origin are refused")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
