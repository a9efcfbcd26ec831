"""TOPSIS (Hwang and Yoon, 1981): rank alternatives by their closeness to an ideal one."""

import numpy as np
from numpy.typing import NDArray


def closeness(
    criteria: NDArray[np.float64], weights: NDArray[np.float64], higher_is_better: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """A score from 0 (worst on everything) to 1 (best on everything) for each row of `criteria`."""
    norms = np.sqrt((criteria**2).sum(axis=0))
    merit = criteria / np.where(norms > 0, norms, 1) * np.where(higher_is_better, weights, -weights)
    from_best = np.sqrt(((merit - merit.max(axis=0)) ** 2).sum(axis=1))
    from_worst = np.sqrt(((merit - merit.min(axis=0)) ** 2).sum(axis=1))
    span = from_best + from_worst
    return np.where(span > 0, from_worst / np.where(span > 0, span, 1), 1.0)
