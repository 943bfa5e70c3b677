"""Serving a review on loopback.

Requests are answered in a thread of their own. Edits and exports run in the caller's, where Ctrl-C
interrupts them as it does any other command, and the earlier outputs stay whole.
"""

import logging
import secrets
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread
from typing import NoReturn

import uvicorn
from starlette.responses import Response

from cospeech.errors import OptionError
from cospeech.review.guard import guarded
from cospeech.review.routes import application
from cospeech.review.session import Session

HOST = "127.0.0.1"
STOP_S = 2


class Actions:
    """Those that wait for their turn."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], Response], Future[Response]]] = SimpleQueue()

    def submit(self, action: Callable[[], Response]) -> Future[Response]:
        self._waiting.put((action, future := Future[Response]()))
        return future

    def take_forever(self) -> NoReturn:
        while True:
            action, future = self._waiting.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(action())
                except Exception as error:
                    future.set_exception(error)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError:
        raise OptionError(
            f"port {port} is taken or reserved. Name another, or leave --port out."
        ) from None


@contextmanager
def serving(session: Session, actions: Actions, listener: socket.socket) -> Iterator[str]:
    """Gives the page's address, which is a secret."""
    port, secret = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = guarded(application(session, actions.submit, secret), port, secret)
    config = uvicorn.Config(
        app, ws="none", lifespan="off", proxy_headers=False, log_level="error", access_log=False
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/{secret}/"
    finally:
        # It would print a traceback for each request that is cut short.
        logging.getLogger("uvicorn.error").disabled = True
        server.should_exit = server.force_exit = True
        thread.join(STOP_S)
