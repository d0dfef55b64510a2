"""Listening, and running the HTTP application in a thread."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from tracejury.collector._tls import Tls
from tracejury.trajectory import TracejuryError

_GRACE = 10


def resolve(host: str) -> str:
    """One address for the name, IPv4 if it has one."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise TracejuryError(f"cannot listen on {host!r}: {error}") from error
    return str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])


def authority(ip: str, port: int) -> str:
    return f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"


def listen(ip: str, port: int, protocol: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in ip else socket.AF_INET
    try:
        listener = socket.create_server((ip, port), family=family)
    except OSError as error:
        raise TracejuryError(
            f"cannot listen on {authority(ip, port)} for {protocol}: "
            f"{os.strerror(error.errno or 0)}; choose another with --{protocol.lower()}-port"
        ) from error
    # asyncio leaves this off on sockets that it did not make, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving_http(listener: socket.socket, app: ASGIApp, tls: Tls | None = None) -> Iterator[None]:
    """On leaving, requests under way are finished."""
    config = uvicorn.Config(
        app,
        # Unlike httptools, which would be taken if it were installed, it limits the headers' size.
        http="h11",
        ssl_certfile=tls.cert if tls else None,
        ssl_keyfile=tls.key if tls else None,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        # Longer than exporters wait between batches, so that none meets a closing connection.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(
        target=server.run, args=([listener],), name="tracejury-http", daemon=True
    )
    thread.start()
    while not server.started:
        thread.join(0.005)
        if not thread.is_alive():
            raise TracejuryError("the HTTP server did not start")
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
