"""The importer's economy, and what a shortage of fuel does to it."""

from dataclasses import dataclass

import numpy as np

from sage_core.bundle.loader import DEFAULT_BUNDLE, load_bundle
from sage_core.bundle.model import Bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.impact import Assumption
from sage_core.impact.ario import Ario, Singles
from sage_core.impact.assumptions import Assumed
from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats


@dataclass(frozen=True)
class Economy:
    sectors: tuple[str, ...]
    value_added: Floats  # shares of GDP
    refining: int
    ario: Ario
    assumed: tuple[Assumption, ...]

    def value_added_lost(self, flows: Flows, inventory_days: Floats) -> Floats:
        """Day by path, as a share of a normal day's GDP. Making up for lost output is not counted."""
        if not flows.run_cut_mbpd.any():
            return np.zeros((flows.conditions.horizon, len(inventory_days)))
        lost = self.output_lost(flows, inventory_days)
        return np.asarray(np.einsum("dsp,s->dp", lost, self.value_added.astype(lost.dtype)), dtype=np.float64)

    def output_lost(self, flows: Flows, inventory_days: Floats) -> Singles:
        """Day by sector by path, as a share of normal. Lost exports cost the refiners alone."""
        run = flows.network.run_mbpd
        home = run - flows.network.export_mbpd
        capacity_lost = np.zeros((flows.conditions.horizon, len(self.sectors)))
        if home > 0:
            capacity_lost[:, self.refining] = np.minimum(flows.home_loss_mbpd / home, 1.0)
        # In a long shortage ARIO's rationing spirals down, but cutting every sector in step with its
        # fuel is always open to a government, so no loss is counted beyond that.
        in_step = np.maximum.accumulate(capacity_lost[:, self.refining]).astype(np.float32)
        lost = self.ario.output(capacity_lost, inventory_days)
        np.subtract(1, lost, out=lost)
        daily = lost.reshape(len(lost), -1)  # whole days at a time, which is several times faster
        np.minimum(np.maximum(daily, 0, out=daily), in_step[:, None], out=daily)
        lost = daily.reshape(lost.shape)
        lost[:, self.refining] = (lost[:, self.refining] * home + flows.export_loss_mbpd[:, None]) / run
        return lost


def read_economy(bundle: Bundle) -> Economy:
    assumed = Assumed(bundle)
    table = bundle if bundle.table("io_sectors") else load_bundle(DEFAULT_BUNDLE)
    if table is not bundle:
        note = "This bundle has no input-output table, so the shipped bundle's stands in."
        assumed.note("input_output_table", table.bundle_id, "", note)
    rows = table.table("io_sectors")
    sectors = tuple(row["sector"] for row in rows)
    by_input = {row["input_sector"]: row for row in table.table("leontief_A")}
    inputs = np.array([[by_input[seller][buyer] for buyer in sectors] for seller in sectors])

    def column(name: str, default: float = 0.0) -> Floats:
        return np.array([row.get(name, default) for row in rows], dtype=np.float64)

    # The refining sector is the one whose sales are the other sectors' petroleum input.
    refining = int(np.abs(inputs - column("petroleum_input_coeff")).sum(axis=1).argmin())
    if not np.allclose(inputs[refining], column("petroleum_input_coeff")):
        assumed.note("refining_sector", sectors[refining], "", "Its row is nearest to petroleum_input_coeff.")
    ceiling = np.full(len(sectors), bundle.value("ario_max_overproduction"))
    ceiling[refining] = 1.0  # overtime makes no crude
    ario = Ario(
        sales=sales_shares(inputs, column("final_demand_share")),
        stocked=column("stocked", 1.0) > 0,
        max_overproduction=ceiling,
        overproduction_days=bundle.value("ario_overproduction_days"),
        restock_days=bundle.value("ario_restock_days"),
        psi=bundle.value("ario_psi"),
    )
    return Economy(sectors, np.maximum(column("va_share"), 0.0), refining, ario, assumed.listed())


def sales_shares(inputs: Floats, final_demand: Floats) -> Floats:
    """The share of each seller's output that each buyer takes, from the Leontief coefficients."""
    # Rounded, since the last bits of a solve may differ with the number of threads.
    output = np.linalg.solve(np.eye(len(inputs)) - inputs, final_demand).round(10)
    if (output < 0).any():
        raise BadInput("the bundle's input-output table gives a sector a negative output")
    sales: Floats = inputs * output / np.where(output > 0, output, np.inf)[:, None]
    return sales
