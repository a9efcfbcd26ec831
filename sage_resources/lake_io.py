"""The IO manager for daily tables. It stores and loads a whole range of days at once."""

import dagster as dg
import pyarrow as pa
from pydantic import PrivateAttr

from sage_core.contracts.days import DayRange
from sage_core.knowledge.catalog import lake_table
from sage_resources.partitions import days_in
from sage_resources.platform import Sage


class LakeIOManager(dg.ConfigurableIOManager):
    """One Parquet file a table and day, under the home's `lake` folder."""

    sage: Sage
    # Later steps of the run take these, where reading back eight years would open 3,000 files each time.
    _written: dict[tuple[str, DayRange], pa.Table] = PrivateAttr()

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        self._written = {}

    def handle_output(self, context: dg.OutputContext, obj: pa.Table) -> None:
        name, days = context.asset_key.path[-1], days_in(context.asset_partition_key_range)
        self._written[name, days] = self.sage.lake.write(lake_table(name), days, obj)

    def load_input(self, context: dg.InputContext) -> pa.Table:
        name, days = context.asset_key.path[-1], days_in(context.asset_partition_key_range)
        if (name, days) in self._written:
            return self._written[name, days]
        return self.sage.lake.read(lake_table(name), days)
