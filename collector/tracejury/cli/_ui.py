"""`tracejury ui`."""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from tracejury.cli._lake import Lake, require_one_source
from tracejury.cli._options import Db, Url
from tracejury.cli._output import stderr, stdout
from tracejury.cli._selecting import Since


def ui(
    db: Db = None,
    url: Url = None,
    lake: Lake = None,
    since: Since = None,
    host: Annotated[
        str, typer.Option(metavar="H", help="Off loopback it needs tokens.")
    ] = "127.0.0.1",
    http_port: Annotated[
        int,
        typer.Option(
            "--http-port", "--port", metavar="N", min=0, max=65535, help="0 picks a free one."
        ),
    ] = 4319,
    opens: Annotated[
        bool, typer.Option("--open/--no-open", help="In a terminal, open the browser.")
    ] = True,
) -> None:
    """Show a store's runs, evidence and releases in the browser, until Ctrl-C."""
    require_one_source(lake, db, url, since)
    from tracejury.collector._garbage import collect_seldom
    from tracejury.workflows._memory import Cap, reserve_little

    reserve_little()
    from tracejury.workflows._ui import serving_pages, settings_at

    settings = settings_at(host)
    Cap(settings.memory)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        serving_pages(db, url, settings, http_port, lake, since) as address,
    ):
        collect_seldom()
        stdout.print(f"Pages      {address}", soft_wrap=True)
        stderr.print("Ctrl-C stops them.")
        if opens and sys.stdout.isatty() and _has_a_screen():
            typer.launch(address)
        while True:
            time.sleep(0.2)  # A signal that lands on another thread does not wake this one.


def _has_a_screen() -> bool:
    """With none, a browser for text would take over the terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
