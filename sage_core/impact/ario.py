"""Hallegatte's adaptive regional input-output model, with inventories, rationing and overproduction.

Every quantity is a multiple of its normal level, so a calm economy stays at exactly 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.kernel import kernel
from sage_core.impact.parts import Floats

Singles = NDArray[np.float32]

# Paths run side by side in blocks, which fills the processor's vector lanes and stays in its cache.
BLOCK_PATHS = 40
_ZERO, _ONE = np.float32(0), np.float32(1)


@dataclass(frozen=True)
class Ario:
    sales: Floats  # seller by buyer: the share of the seller's normal output that the buyer takes
    stocked: NDArray[np.bool_]  # by seller: whether running out of its goods stops a buyer
    max_overproduction: Floats  # by sector
    overproduction_days: float
    restock_days: float
    psi: float  # output falls once a stock is below this share of its target

    def output(self, capacity_lost: Floats, inventory_days: Floats) -> Singles:
        """Day by sector by path, given the share of capacity lost (day by sector) and each path's stocks."""
        days, sectors = capacity_lost.shape
        paths = len(inventory_days)
        width = min(paths, BLOCK_PATHS)
        blocks = np.resize(np.maximum(inventory_days, 1), (-(-paths // width), width))
        output = np.ones((len(blocks), days, sectors, width), dtype=np.float32)
        shocked = np.flatnonzero(capacity_lost.any(axis=1))
        if shocked.size:
            sales, ceiling = self.sales.astype(np.float32), self.max_overproduction.astype(np.float32)
            standing = np.ascontiguousarray(1 - capacity_lost[shocked[0] :], dtype=np.float32)
            rates = np.array([1 / self.overproduction_days, 1 / self.restock_days, 1 / self.psi], np.float32)
            for block, result in zip(blocks.astype(np.float32), output, strict=True):
                _run(sales, self.stocked, ceiling, rates, standing, block, result[shocked[0] :])
        return output.transpose(1, 2, 0, 3).reshape(days, sectors, -1)[:, :, :paths]


@kernel
def _run(
    sales: Singles,
    stocked: NDArray[np.bool_],
    ceiling: Singles,
    rates: Singles,
    standing: Singles,
    inventory_days: Singles,
    output: Singles,
) -> None:
    sectors, paths = len(sales), len(inventory_days)
    stock = np.ones((sectors, sectors, paths), np.float32)
    orders = np.ones((sectors, sectors, paths), np.float32)
    demand, boost = np.ones((sectors, paths), np.float32), np.ones((sectors, paths), np.float32)
    made, planned = np.ones((sectors, paths), np.float32), np.ones((sectors, paths), np.float32)
    lowest, served = np.ones((sectors, paths), np.float32), np.ones((sectors, paths), np.float32)
    per_day, restock = np.empty(paths, np.float32), np.empty(paths, np.float32)
    for path in range(paths):
        per_day[path], restock[path] = _ONE / inventory_days[path], inventory_days[path] * rates[1]

    for day in range(len(standing)):
        # Each sector makes what demand, capacity and its scarcest input allow, and rations it evenly.
        for sector in range(sectors):
            for path in range(paths):
                asked, alpha = demand[sector, path], boost[sector, path]
                scarcity = (asked - made[sector, path]) / asked if asked > 0 else _ZERO
                pull = (ceiling[sector] - alpha) * scarcity if scarcity != 0 else _ONE - alpha
                boost[sector, path] = max(alpha + pull * rates[0], _ONE)
                planned[sector, path] = max(min(asked, standing[day, sector] * boost[sector, path]), _ZERO)
                made[sector, path] = min(planned[sector, path], lowest[sector, path] * rates[2])
                output[day, sector, path] = made[sector, path]
                served[sector, path] = made[sector, path] / asked if asked > 0 else _ZERO
                demand[sector, path], lowest[sector, path] = _ONE, np.inf

        # Each buyer takes delivery, uses its inputs, and orders what it used and part of what it lacks.
        for seller in range(sectors):
            for buyer in range(sectors):
                share = sales[seller, buyer]
                if share > 0 and stocked[seller]:
                    for path in range(paths):
                        change = orders[seller, buyer, path] * served[seller, path] - made[buyer, path]
                        held = max(stock[seller, buyer, path] + change * per_day[path], _ZERO)
                        order = made[buyer, path] + max(planned[buyer, path] - held, _ZERO) * restock[path]
                        stock[seller, buyer, path], orders[seller, buyer, path] = held, order
                        # Plain `min` compiles to a masked store, which halves the speed.
                        lowest[buyer, path] = np.fmin(lowest[buyer, path], held)
                        demand[seller, path] += share * (order - _ONE)
                elif share > 0:
                    for path in range(paths):
                        demand[seller, path] += share * (made[buyer, path] - _ONE)
