"""Real Postgres, Redis and SeaweedFS, started by the scripts in `deploy/servers`, and nodes that use them."""

import json
import os
import random
import socket
import stat
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psycopg2

from sage_core.contracts.home import SHIPPED, Home
from sage_resources.broker import Broker
from tests.command import Command, Outcome
from tests.daemon import SAGE
from tests.manual import printed
from tests.waiting import eventually

_PORTS = 10


def _free_ports():
    """The first of ten, below the range that the kernel hands out."""
    while True:
        first = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), ExitStack() as probes:
            for port in range(first, first + _PORTS):
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


class Servers:
    def __init__(self, folder, programs):
        self.folder = folder
        self._env = {"SERVERS_DIR": folder, "SERVERS_PROGRAMS": programs, "SERVERS_PORT": _free_ports()}

    def _script(self, name, *servers):
        env = os.environ | {name: str(value) for name, value in self._env.items()}
        subprocess.run([SHIPPED / "deploy/servers" / name, *servers], env=env, check=True)

    def start(self, *servers):
        self._script("start", *servers)

    def stop(self, *servers):
        self._script("stop", *servers)

    @contextmanager
    def without(self, server):
        self.stop(server)
        try:
            yield
        finally:
            self.start(server)

    @property
    def passwords(self):
        return [path.read_text() for path in self.folder.glob("*.password")]

    def new_cluster(self):
        """The variables of a new database and S3 prefix. Its locale does not sort as SQLite does."""
        env = dict(line.split("=", 1) for line in (self.folder / "env").read_text().splitlines())
        name = f"test_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(env["SAGE_DATABASE_URL"])) as connection:
            connection.autocommit = True
            locale = "LOCALE_PROVIDER icu ICU_LOCALE 'en'"
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE template0 {locale}")
        return env | {
            "SAGE_DATABASE_URL": env["SAGE_DATABASE_URL"].removesuffix("sage") + name,
            "SAGE_S3_URL": f"s3://sage/{name}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


def _scratch_open_to_all():
    """Under root, Postgres runs as the user nobody, who may be kept out of TMPDIR."""
    for name in (tempfile.gettempdir(), "/var/tmp", "/tmp"):
        folder = Path(name).resolve()
        if os.access(folder, os.W_OK) and all(
            up.stat().st_mode & stat.S_IXOTH for up in (folder, *folder.parents)
        ):
            return folder
    return None


@contextmanager
def running_servers(programs):
    with tempfile.TemporaryDirectory(dir=_scratch_open_to_all()) as folder:
        Path(folder).chmod(0o711)
        servers = Servers(Path(folder), programs)
        try:
            servers.start()
            yield servers
        finally:
            servers.stop()


class Node(Command):
    """A home of its own. Commands run in this process, and `start` runs one in another."""

    @contextmanager
    def entered(self):
        with patch.dict(os.environ, self.env, SAGE_HOME=str(self.home)):
            yield Home.open()

    def start(self, *arguments, **streams):
        env = os.environ | self.env | {"SAGE_HOME": str(self.home)}
        streams = streams or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([SAGE, *map(str, arguments)], env=env, text=True, **streams)

    def sql(self, query):
        with closing(psycopg2.connect(self.env["SAGE_DATABASE_URL"])) as connection, connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else []


def finish(process):
    out, err = process.communicate(timeout=600)
    return Outcome(process.returncode, out and json.loads(out), err)


@contextmanager
def working(node):
    log = node.home.with_suffix(".log")
    with log.open("w") as file:
        process = node.start(*printed("sage worker"), stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for_workers(node, count):
    with node.entered():
        eventually(lambda: len(Broker().workers()) == count)
