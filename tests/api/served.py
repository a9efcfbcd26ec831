"""The real server on a free loopback port, in this process."""

import json
import socket
from contextlib import ExitStack

import httpx
from websockets.sync.client import connect

from sage_app.api.access import Access
from sage_app.api.backend import Backend
from sage_app.services import serving_api
from tests.waiting import PATIENCE_SECONDS


class Served:
    """Its background threads are not started: a test calls `backend.catch_up()` for them."""

    def __init__(self, home, access=None, dagster_url=None):
        self.backend, self.access = Backend(home, dagster_url), access or Access()

    def __enter__(self):
        self._open = ExitStack()
        listener = self._open.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._open.enter_context(serving_api(self.backend, self.access, listener))
        client = httpx.Client(base_url=f"{self.url}/api/", timeout=PATIENCE_SECONDS, trust_env=False)
        self.http = self._open.enter_context(client)
        return self

    def __exit__(self, *_):
        self._open.close()

    def __call__(self, path, **params):
        reply = self.http.get(path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def post(self, path, **body):
        reply = self.http.post(path, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def socket(self, **options):
        return connect(f"ws://127.0.0.1:{self.port}/api/live", proxy=None, open_timeout=60, **options)


def heard(live, kind):
    while (event := json.loads(live.recv(PATIENCE_SECONDS)))["kind"] != kind:
        pass
    return event
