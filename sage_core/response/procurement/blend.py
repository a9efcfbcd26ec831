"""Crude quality: what a port's refineries can blend in, and how like the lost crude a grade is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sage_core.impact.flows import Flows
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats

# Beyond any crude, so these stand in for a limit that a refinery does not have.
LOOSEST_LIMITS = (0.0, 100.0, 100.0)


@dataclass(frozen=True)
class Blends:
    """The last axis is `BLEND_LIMITS`. Arrays by grade end with a row for crude of unknown grade."""

    excess: Floats  # grade by port: how far a barrel is beyond the limit
    room: Floats  # port by day: the excess that the crude still arriving can absorb
    fit: Floats  # by grade


def specific_gravity(api: Floats) -> Floats:
    """Unlike degrees API, it blends linearly by volume."""
    return 141.5 / (api + 131.5)


def blends(flows: Flows) -> Blends:
    network = flows.network
    api = np.array([grade.api for grade in network.grades])
    sulfur = np.array([grade.sulfur_pct for grade in network.grades])
    normal, kept = _grade_volumes(flows)
    excess = _excess(specific_gravity(api), sulfur, _port_limits(network))
    # A blend that is already beyond a limit may not be made worse, and need not be cured.
    slack = np.maximum(-_mean(excess, kept), 0)
    lost = normal - kept if (normal - kept).sum() > 0 else normal
    params = network.params
    api_fit = np.exp(-0.5 * ((api - _mean(api, lost)) / params["grade_api_sigma"]) ** 2)
    # Sweeter crude than that lost is no harder to run.
    sourer = np.maximum(sulfur - _mean(sulfur, lost), 0)
    sulfur_fit = np.exp(-0.5 * (sourer / params["grade_sulfur_sigma"]) ** 2)
    fit = params["grade_api_weight"] * api_fit + (1 - params["grade_api_weight"]) * sulfur_fit
    return Blends(
        excess=np.concatenate([excess, np.zeros((1, *slack.shape))]),
        room=flows.landed_mbpd[:, :, None] * slack[:, None, :],
        fit=np.append(fit, fit.min(initial=1.0)),
    )


def _mean(by_grade: Floats, volumes: Floats) -> Floats:
    shares = volumes / (volumes.sum() or 1.0)
    return np.asarray((by_grade.T * shares).sum(axis=-1).T)


def _port_limits(network: Network) -> Floats:
    """Port by limit: the limits of the refineries that it supplies, weighted by volume."""
    stated = [
        (refinery.api_min, refinery.api_max, refinery.sulfur_max_pct) for refinery in network.refineries
    ]
    limits = np.where(np.isfinite(stated), stated, LOOSEST_LIMITS)
    return np.array([_mean(limits, volumes) for volumes in network.supply_mbpd])


def _excess(gravity: Floats, sulfur: Floats, limits: Floats) -> Floats:
    heaviest, lightest = specific_gravity(limits[:, 0]), specific_gravity(limits[:, 1])
    by_grade = gravity[:, None]
    # Sulphur is a share of mass, so each barrel counts by its weight.
    sour = by_grade * (sulfur[:, None] - limits[:, 2])
    return np.stack([by_grade - heaviest, lightest - by_grade, sour], axis=-1)


def _grade_volumes(flows: Flows) -> tuple[Floats, Floats]:
    """Normal imports by grade, and those that can still sail when the shocks are deepest."""
    network, conditions = flows.network, flows.conditions
    corridor_open = conditions.corridor_open.min(axis=1, initial=1.0)
    available = conditions.supplier_available.min(axis=1)
    main_port = int(network.supply_mbpd.sum(axis=1).argmax())

    def open_share(routes: Sequence[int]) -> float:
        shares = (corridor_open[list(network.routes[route].via)].min(initial=1.0) for route in routes)
        return float(max(shares, default=0.0))

    normal, kept = np.zeros((2, len(network.grades)))
    for offer in network.offers:
        if offer.grade is not None:
            sails = open_share(network.ways.get((offer.terminal, main_port), ()))
            normal[offer.grade] += offer.normal_mbpd
            kept[offer.grade] += offer.normal_mbpd * available[offer.supplier] * sails
    return normal, kept
