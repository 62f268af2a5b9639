"""Listen on this computer only, and run an app there until interrupted."""

import errno
import os
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from samesense.errors import SamesenseError

HOST = "127.0.0.1"
_PORTS_TRIED = 20


def listen(port: int | None, usual: int) -> socket.socket:
    """Take `port` (0 for any), or with None the first free one from `usual` on."""
    if port is not None and not 0 <= port <= 65535:
        raise SamesenseError(f"--port is {port}. Give a number up to 65535.", code="bad-option")
    for candidate in [port] if port is not None else [*range(usual, usual + _PORTS_TRIED), 0]:
        # Without the protocol, asyncio leaves Nagle's delay on every reply.
        listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            if os.name == "posix":  # on Windows this would take over a port in use
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((HOST, candidate))
            listener.listen()
            return listener
        except OSError as error:
            listener.close()
            busy = error.errno == errno.EADDRINUSE
            cause = "another program is using it" if busy else error.strerror
    raise SamesenseError(
        f"Cannot use port {candidate}: {cause}. Give another with --port, or leave that flag out.",
        code="port-busy",
    )


def address(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def serve(app: ASGIApp, listener: socket.socket, *, browser: bool = False) -> None:
    """Serve until Ctrl+C, which is the usual way to stop and so is no error."""
    if browser:  # in a thread, since some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
    with suppress(KeyboardInterrupt):
        make_server(app).run([listener])
