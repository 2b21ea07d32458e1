"""bench/card/oral.dsl by SciPy's thinnest calls, `leastsq` and `odeint`, in a process for each thread.

One solve of the sensitivity equations gives the residuals and their Jacobian.
"""

from functools import lru_cache, partial

import numpy as np
from scipy.integrate import odeint
from scipy.optimize import leastsq

from bench.card.arms.interface import Arrays, Run
from bench.card.arms.process_pool import pool_of
from bench.card.problems.fits import DOSE, FIRST_GUESS, TIMES
from examples.make_inputs import Reals

FROM_ZERO = np.r_[0, TIMES]


def slopes(y: Reals, _t: float, ka: float, k: float) -> list[float]:
    gut, central, gut_by_ka, by_ka, by_k = y.tolist()
    absorbed, absorbed_by_ka = ka * gut, gut + ka * gut_by_ka
    return [
        -absorbed,
        absorbed - k * central,
        -absorbed_by_ka,
        absorbed_by_ka - k * by_ka,
        -central - k * by_k,
    ]


def fit_one(tolerance: float, seen: Reals) -> Reals:
    @lru_cache(1)
    def solved(ka: float, clearance: float, volume: float) -> tuple[Reals, Reals]:
        k = clearance / volume
        path = odeint(slopes, [DOSE, 0, 0, 0, 0], FROM_ZERO, (ka, k), rtol=tolerance, atol=tolerance)
        _, level, _, by_ka, by_k = path[1:].T / volume
        return level - seen, np.array([by_ka, by_k / volume, -(level + k * by_k) / volume])

    def part(which: int, point: Reals) -> Reals:
        return solved(*point.tolist())[which]

    close = {"ftol": 0, "xtol": 10 * tolerance}
    fit = leastsq(
        partial(part, 0), FIRST_GUESS, Dfun=partial(part, 1), col_deriv=True, full_output=True, **close
    )
    return np.asarray(fit[0])


def prepare(start: Arrays, threads: int, tolerance: float) -> Run:
    def run() -> Arrays:
        found = np.array(pool_of(threads).map(partial(fit_one, tolerance), start["seen"], chunksize=16))
        return dict(zip(["ka", "clearance", "volume"], found.T, strict=True))

    return run
