"""A Neo4j of the caller's own, started by the scripts in `deploy/neo4j`."""

import os
import subprocess
from contextlib import AbstractContextManager

from sage_core.contracts.home import SHIPPED
from sage_core.knowledge.graph import GraphSettings
from tests.daemon import free_ports


class Neo4jServer(AbstractContextManager):
    def __init__(self, folder):
        self.folder = folder
        self._settings = {"NEO4J_DIR": str(folder), "NEO4J_BOLT_PORT": str(*free_ports(1))}

    def _script(self, name):
        subprocess.run([SHIPPED / "deploy/neo4j" / name], env=os.environ | self._settings, check=True)

    def start(self):
        self._script("start")

    def kill(self):
        os.kill(int((self.folder / "pid").read_text()), 9)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._script("stop")

    @property
    def env(self):
        return dict(line.split("=") for line in (self.folder / "env").read_text().split())

    @property
    def settings(self):
        return GraphSettings(self.env["NEO4J_URI"], password=self.env["NEO4J_PASSWORD"])
