"""Barrels, day by day, from terminal to refinery."""

from dataclasses import dataclass

import numpy as np

from sage_core.contracts.scenario import Scenario
from sage_core.impact.conditions import Conditions, daily_conditions
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats
from sage_core.impact.relief import Relief
from sage_core.impact.sea import sail
from sage_core.impact.shore import land, port_capacity_mbpd


@dataclass(frozen=True)
class Flows:
    """Arrays are part by day, from the onset; stocks are at the end of the day.

    Normal flows are the same every day: `Port.normal_mbpd`, `Refinery.import_mbpd`, `Network.corridor_mbpd`.
    """

    network: Network
    conditions: Conditions
    relief: Relief
    # by the port they are bound for
    shut_in_mbpd: Floats
    loaded_mbpd: Floats
    at_sea_mbbl: Floats
    reached_mbpd: Floats
    # by corridor
    passing_mbpd: Floats  # with the relief's cargoes
    bound_for_mbpd: Floats  # what would pass if it were open: the normal flow, and ships sent that way
    # by pipeline
    piped_mbpd: Floats
    # by port
    waiting_mbbl: Floats
    landed_mbpd: Floats
    # by cavern
    released_mbpd: Floats
    # by refinery
    arrivals_mbpd: Floats
    gap_mbpd: Floats
    run_cut_mbpd: Floats
    stock_mbbl: Floats

    @property
    def runs_mbpd(self) -> Floats:
        normal: Floats = np.array([[refinery.run_mbpd] for refinery in self.network.refineries])
        return normal - self.run_cut_mbpd

    @property
    def national_gap_mbpd(self) -> Floats:
        return np.asarray(self.gap_mbpd.sum(axis=0))

    @property
    def export_loss_mbpd(self) -> Floats:
        """Products can be moved within the country, so every export stops before home supply is cut."""
        return np.asarray(np.minimum(self.run_cut_mbpd.sum(axis=0), self.network.export_mbpd))

    @property
    def home_loss_mbpd(self) -> Floats:
        return np.asarray(self.run_cut_mbpd.sum(axis=0) - self.export_loss_mbpd)

    @property
    def port_room_mbpd(self) -> Floats:
        """What more each port could land."""
        return np.maximum(port_capacity_mbpd(self.network, self.conditions) - self.landed_mbpd, 0.0)

    @property
    def pipeline_share_mbpd(self) -> Floats:
        """This importer's share of each bypass's spare capacity."""
        shares: Floats = np.array([pipeline.importer_share for pipeline in self.network.pipelines])[:, None]
        return shares * self.conditions.pipeline_mbpd

    @property
    def pipeline_room_mbpd(self) -> Floats:
        """What is left of that share."""
        return np.maximum(self.pipeline_share_mbpd - self.piped_mbpd, 0.0)


def simulate_flows(
    network: Network, scenario: Scenario, relief: Relief | None = None, *, length: int | None = None
) -> Flows:
    """The scenario as stated, or as it would be if it lasted `length` days."""
    conditions = daily_conditions(network, scenario, length)
    relief = relief or Relief()
    if conditions.length > scenario.length_days:
        relief = relief.unblocked(conditions)
    sea = sail(network, conditions)
    shore = land(network, conditions, sea.reached, relief)
    return Flows(
        network=network,
        conditions=conditions,
        relief=relief,
        shut_in_mbpd=sea.shut_in,
        loaded_mbpd=sea.loaded,
        at_sea_mbbl=sea.afloat,
        reached_mbpd=sea.reached,
        passing_mbpd=sea.passing + relief.passing(network, conditions.horizon),
        bound_for_mbpd=sea.bound_for,
        piped_mbpd=sea.piped,
        waiting_mbbl=shore.waiting,
        landed_mbpd=shore.landed,
        released_mbpd=shore.released,
        arrivals_mbpd=shore.arrivals,
        gap_mbpd=shore.gap,
        run_cut_mbpd=shore.run_cut,
        stock_mbbl=shore.stock,
    )
