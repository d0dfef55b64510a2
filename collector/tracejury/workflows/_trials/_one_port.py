"""One loopback port in front of an HTTP server and a gRPC server."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

LOOPBACK = "127.0.0.1"
# A gRPC client opens with HTTP/2's "PRI * HTTP/2.0", and no HTTP method starts like that.
_GRPC_OPENING = b"PRI"
_CHUNK = 2**16
_PATIENCE = 1.0

Start = Callable[[], int]


@contextmanager
def one_port(*, http: Start, grpc: Start) -> Iterator[int]:
    """Gives the port. Each function starts a server and gives its port, when it is first needed."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        switch = _Switch(listener, http, grpc)
        try:
            yield listener.getsockname()[1]
        finally:
            switch.close()


class _Switch:
    def __init__(self, listener: socket.socket, http: Start, grpc: Start) -> None:
        self._listener, self._http, self._grpc = listener, http, grpc
        self._ports: dict[Start, int] = {}
        self._lock = threading.Lock()
        self._clients: dict[socket.socket, threading.Thread] = {}
        self._knock = socket.socket()
        self._knock.bind((LOOPBACK, 0))
        self._accepting = _in_thread(self._accept)

    def close(self) -> None:
        # It comes after all who called before, and wakes `accept` on every system.
        with self._knock:
            self._knock.connect(self._listener.getsockname())
            self._accepting.join()
        for client, thread in self._clients.copy().items():
            thread.join(_PATIENCE)
            _shut(client, socket.SHUT_RDWR)
            thread.join()

    def _accept(self) -> None:
        last = self._knock.getsockname()
        while True:
            client, address = self._listener.accept()
            if address == last:
                client.close()
                return
            with self._lock:
                self._clients[client] = _in_thread(self._serve, client)

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError), client:
            if opening := client.recv(len(_GRPC_OPENING), socket.MSG_WAITALL):
                port = self._port_of(self._grpc if opening == _GRPC_OPENING else self._http)
                with socket.create_connection((LOOPBACK, port)) as server:
                    server.sendall(opening)
                    replies = _in_thread(_relay, server, client)
                    _relay(client, server)
                    replies.join(_PATIENCE)
                    _shut(server, socket.SHUT_RDWR)
        with self._lock:
            del self._clients[client]

    def _port_of(self, start: Start) -> int:
        with self._lock:
            if start not in self._ports:
                self._ports[start] = start()
            return self._ports[start]


def _relay(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(_CHUNK):
            target.sendall(chunk)
    _shut(target, socket.SHUT_WR)


def _shut(connection: socket.socket, how: int) -> None:
    with suppress(OSError):
        connection.shutdown(how)


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="tracejury-port", daemon=True)
    thread.start()
    return thread
