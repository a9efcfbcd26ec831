"""How one day's draw or refill is shared among the caverns, each within its pumps and its stock."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.kernel import kernel
from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats
from sage_core.impact.shore import cavern_feeds


@dataclass(frozen=True)
class Caverns:
    stock_mbbl: Floats
    draw_mbpd: Floats
    fill_mbpd: Floats
    feeds: NDArray[np.bool_]  # cavern by refinery

    @classmethod
    def of(cls, flows: Flows, fill_share: float | None) -> "Caverns":
        caverns = flows.network.caverns
        stock = [
            each.fill_mbbl if fill_share is None else each.capacity_mbbl * fill_share for each in caverns
        ]
        return cls(
            np.array(stock, float),
            np.array([cavern.max_draw_mbpd for cavern in caverns], float),
            np.array([cavern.max_fill_mbpd for cavern in caverns], float),
            cavern_feeds(flows.network, flows.conditions),
        )

    def draw(self, wanted: float, stock: Floats, gap: Floats) -> Floats:
        """By cavern. None sends more than the refineries that it feeds are short."""
        return _share_draw(wanted, stock, self.draw_mbpd, self.feeds, gap)

    def reach(self, gaps: Floats) -> Floats:
        """Day by cavern: what each sends when all pump flat out, for gaps given day by refinery."""
        return _reach(self.stock_mbbl, self.draw_mbpd, self.feeds, np.ascontiguousarray(gaps))

    def refill(self, wanted: float, stock: Floats) -> Floats:
        """By cavern. None is filled beyond where it started."""
        room = np.clip(self.stock_mbbl - stock, 0, self.fill_mbpd)
        return np.asarray(room * min(1.0, wanted / (room.sum() or 1.0)))


@kernel
def _share_draw(wanted: float, stock: Floats, pumps: Floats, feeds: NDArray[np.bool_], gap: Floats) -> Floats:
    drawn, short, total = np.zeros(len(stock)), gap.copy(), stock.sum()
    # First in proportion to stock, so that all last equally long; then from whichever has room.
    for in_proportion in (True, False):
        for cavern in range(len(stock)):
            fed_short = 0.0
            for refinery in range(len(short)):
                fed_short += short[refinery] * feeds[cavern, refinery]
            if stock[cavern] <= 0 or fed_short <= 0:
                continue
            asked = wanted * stock[cavern] / total if in_proportion else wanted - drawn.sum()
            volume = max(min(asked, min(pumps[cavern], stock[cavern]) - drawn[cavern], fed_short), 0.0)
            drawn[cavern] += volume
            for refinery in range(len(short)):
                short[refinery] *= 1 - feeds[cavern, refinery] * volume / fed_short
    return drawn


@kernel
def _reach(stock: Floats, pumps: Floats, feeds: NDArray[np.bool_], gaps: Floats) -> Floats:
    sent = np.zeros((len(gaps), len(stock)))
    for day in range(len(gaps)):
        sent[day] = _share_draw(gaps[day].sum(), stock, pumps, feeds, gaps[day])
    return sent
