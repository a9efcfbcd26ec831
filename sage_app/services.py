"""What `sage up` keeps running: the API in this process, and Dagster and the AIS collector as children."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

import uvicorn
from filelock import FileLock, Timeout

from sage_app.api.access import MAX_BODY_BYTES, Access
from sage_app.api.app import create_app
from sage_app.api.backend import Backend
from sage_app.children import LOOPBACK, Check, child, collect_ais, run_dagster
from sage_app.output import note
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import Home
from sage_core.contracts.links import TWIN_URL_VARIABLE

_MOST_CONNECTIONS = 512
# A quick read changes threads several times, and each time waits out the turn of a slow one.
_TURN_SECONDS = 0.001


def _listen(host: str, port: int, option: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]  # Python adds the address
        raise BadInput(f"cannot listen on {host}:{port} ({cause}); try another {option}") from None


def _sole_daemon(home: Home) -> AbstractContextManager[object]:
    """Two of Dagster's daemons on one home would run every sensor twice."""
    try:
        return FileLock(home.root / "up.lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"`sage up` already runs on {home.root}; stop it, or add --no-dagster") from None


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving_api(backend: Backend, access: Access, listener: socket.socket) -> Iterator[Check]:
    config = uvicorn.Config(
        create_app(backend, access),
        log_level="warning",
        lifespan="off",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        ws_max_size=MAX_BODY_BYTES,
        timeout_graceful_shutdown=2,
    )
    # Accepted sockets inherit this. Without it, a reply's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="api")

    def check() -> None:
        if not thread.is_alive():
            raise SageError("the API stopped")

    thread.start()
    try:
        yield check
    finally:
        server.should_exit = True
        backend.stop()
        thread.join()


def serve(home: Home, access: Access, port: int, dagster_port: int | None) -> None:
    """Until a signal asks it to stop. Without `dagster_port`, the API alone."""
    stop, twin_url = threading.Event(), _url(access.host, port)
    with ExitStack() as running:
        if dagster_port:
            running.enter_context(_sole_daemon(home))
        listener = running.enter_context(_listen(access.host, port, "--port"))
        if dagster_port:
            _listen(LOOPBACK, dagster_port, "--dagster-port").close()
        for request in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(request, lambda *_: stop.set())
        os.environ.setdefault(TWIN_URL_VARIABLE, twin_url)
        backend = Backend(home, _url(LOOPBACK, dagster_port) if dagster_port else None)
        checks = []
        if dagster_port:
            checks.append(running.enter_context(child("Dagster", partial(run_dagster, home, dagster_port))))
            running.enter_context(child("The AIS collector", partial(collect_ais, home)))
        checks.append(running.enter_context(serving_api(backend, access, listener)))
        sys.setswitchinterval(_TURN_SECONDS)
        backend.start()
        note(f"SAGE's {'SYNTHETIC ' * home.synthetic}home is {home.root}. Ctrl-C stops it.")
        note(f"The twin: {twin_url}")
        if dagster_port:
            note(f"Dagster:  {backend.dagster_url} (it takes a moment to start)")
        while not stop.wait(0.2):
            for check in checks:
                check()
