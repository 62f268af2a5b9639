"""Listen, on this computer only unless told otherwise, and run an app there until interrupted."""

import errno
import ipaddress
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
_GRACE_SECONDS = 3


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(port: int | None, usual: int, host: str = HOST) -> socket.socket:
    """Take `port` (0 for any), or with None the first free one from `usual` on."""
    if port is not None and not 0 <= port <= 65535:
        raise SamesenseError(f"--port is {port}. Give a number up to 65535.", code="bad-option")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [port] if port is not None else [*range(usual, usual + _PORTS_TRIED), 0]:
        # Without the protocol, asyncio leaves Nagle's delay on every reply.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            if os.name == "posix":  # on Windows this would take over a port in use
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, candidate))
            listener.listen()
            return listener
        except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
            listener.close()
            if isinstance(error, socket.gaierror | TypeError) or error.errno == errno.EADDRNOTAVAIL:
                raise SamesenseError(
                    f"{host!r} is not an address of this computer. Give one that is with --host, "
                    "or leave that flag out.",
                    code="bad-option",
                ) from error
            busy = error.errno == errno.EADDRINUSE
            cause = "another program is using it" if busy else error.strerror
    raise SamesenseError(
        f"Cannot use port {candidate}: {cause}. Give another with --port, or leave that flag out.",
        code="port-busy",
    )


def address(listener: socket.socket) -> str:
    return f"http://{host_name(listener)}:{listener.getsockname()[1]}/"


def host_name(listener: socket.socket) -> str:
    """Return the listener's address as a URL and a Host header spell it."""
    host: str = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host


def make_server(app: ASGIApp, grace: int | None = _GRACE_SECONDS) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        timeout_graceful_shutdown=grace,
    )
    return uvicorn.Server(config)


def serve(
    app: ASGIApp,
    listener: socket.socket,
    *,
    browser: bool = False,
    grace: int | None = _GRACE_SECONDS,
) -> None:
    """Serve until Ctrl+C, which is the usual way to stop and so is no error.

    Requests under way then get `grace` seconds to finish, or with None as long as they need.
    """
    if browser:  # in a thread, since some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
    with suppress(KeyboardInterrupt):
        make_server(app, grace).run([listener])
