"""What assets and sensors need from outside: the home, the bundle and Neo4j."""

import os
from pathlib import Path

import dagster as dg
from pydantic import Field

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.home import Home, default_root
from sage_core.contracts.offline import is_offline
from sage_core.knowledge.ledger import Ledger
from sage_core.lake.inputs import Inputs
from sage_core.lake.store import Lake


class Sage(dg.ConfigurableResource["Sage"]):
    """One SAGE home and the bundle that describes its supply chain."""

    home_folder: str = Field(description="Holds all state (SAGE_HOME).")
    bundle_name: str | None = Field(default=None, description="A bundle's name or path (SAGE_BUNDLE).")
    offline: bool = Field(default=False, description="Use only what is archived (SAGE_OFFLINE).")

    @classmethod
    def from_environment(cls, home: Home | None = None, offline: bool = False) -> "Sage":
        return cls(
            home_folder=str(home.root if home else default_root()),
            bundle_name=os.environ.get("SAGE_BUNDLE") or None,
            offline=offline or is_offline(),
        )

    @property
    def home(self) -> Home:
        return Home.open(Path(self.home_folder))

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.home, load_bundle(self.bundle_name, home=Path(self.home_folder)))

    @property
    def may_fetch(self) -> bool:
        """Real feeds never enter an exercise's home."""
        return not (self.offline or self.home.synthetic)

    @property
    def lake(self) -> Lake:
        return Lake(self.home.lake)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.home)
