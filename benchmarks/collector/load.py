"""OTLP clients. Each keeps one connection, and waits for an answer before it sends again."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Literal

import aiohttp
import grpc

from benchmarks.collector.servers import BenchmarkError, Server, Tracejury

Answer = Literal["accepted", "refused", "failed"]
Export = Callable[[bytes], Awaitable[Answer]]
Client = Callable[[], AbstractAsyncContextManager[Export]]

_EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
_RETRYABLE = (429, 502, 503, 504)
_PAUSES = (0, 0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8)
_TIMEOUT = 120


@dataclass
class Delivery:
    """A refused request is sent again, as an exporter would. One that fails is given up."""

    accepted: int = 0
    refusals: int = 0
    failed: int = 0
    seconds: float = 0.0


def over_http(server: Server) -> Client:
    @asynccontextmanager
    async def client() -> AsyncIterator[Export]:
        async def export(body: bytes) -> Answer:
            try:
                async with session.post("/v1/traces", data=body) as response:
                    await response.read()
            except aiohttp.ClientConnectionError:
                return "refused"
            except (aiohttp.ClientError, TimeoutError):
                return "failed"
            if response.status == 200:
                return "accepted"
            return "refused" if response.status in _RETRYABLE else "failed"

        headers = {"Content-Type": "application/x-protobuf", **server.headers}
        timeout = aiohttp.ClientTimeout(_TIMEOUT)
        async with aiohttp.ClientSession(server.url, headers=headers, timeout=timeout) as session:
            yield export

    return client


def over_grpc(server: Tracejury) -> Client:
    @asynccontextmanager
    async def client() -> AsyncIterator[Export]:
        async def export(body: bytes) -> Answer:
            try:
                await call(body, timeout=_TIMEOUT)
            except grpc.aio.AioRpcError as error:
                return "refused" if error.code() == grpc.StatusCode.UNAVAILABLE else "failed"
            return "accepted"

        # Channels to one address would otherwise share a connection.
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        async with grpc.aio.insecure_channel(server.grpc_address, options) as channel:
            call: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(_EXPORT)
            yield export

    return client


def send(client: Client, bodies: Iterable[bytes], clients: int = 1) -> Delivery:
    delivery, waiting = Delivery(), iter(bodies)

    async def send_all() -> None:
        await asyncio.gather(*(_send_each(client, waiting, delivery) for _ in range(clients)))

    start = time.perf_counter()
    asyncio.run(send_all())
    delivery.seconds = time.perf_counter() - start
    return delivery


async def _send_each(client: Client, bodies: Iterator[bytes], delivery: Delivery) -> None:
    async with client() as export:
        for body in bodies:
            for pause in _PAUSES:
                await asyncio.sleep(pause)
                if (answer := await export(body)) != "refused":
                    break
                delivery.refusals += 1
            else:
                raise BenchmarkError(f"a request was refused {len(_PAUSES)} times in a row")
            if answer == "accepted":
                delivery.accepted += 1
            else:
                delivery.failed += 1
