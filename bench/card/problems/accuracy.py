"""No time counts unless its results are right, and solvers of different methods meet at equal error."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

# A tolerance comes from fewer samples than are timed, and more samples have a larger worst error.
EQUAL_ERROR_SLACK = 1.5


class WrongResultsError(Exception):
    pass


def require(errors: ArrayLike, bounds: ArrayLike) -> float:
    """Gives the largest error, if none is NaN or above its bound."""
    errors, bounds = np.broadcast_arrays(np.atleast_1d(errors), bounds)
    if (outside := ~(errors <= bounds)).any():
        error, bound = errors[outside][0], bounds[outside][0]
        raise WrongResultsError(f"an error of {error:.2g} is above its bound of {bound:.2g}")
    return float(errors.max())


def loosest_tolerance(error_at: Callable[[float], float], error: float, from_exponent: int = 6) -> float:
    """The loosest tolerance that reaches `error`, to within 8%."""
    # The error of a Taylor method is flat between its orders, so the search starts a decade at a time.
    for exponent in range(from_exponent, 16):
        if error_at(tight := 10.0**-exponent) <= error:
            break
    else:
        raise WrongResultsError(f"no tolerance reaches an error of {error:.2g}")
    loose = 10 * tight
    for _ in range(5):
        middle = math.sqrt(tight * loose)
        tight, loose = (middle, loose) if error_at(middle) <= error else (tight, middle)
    return tight


def fewest_steps(error_at: Callable[[int], float], error: float, most: int = 4096) -> int:
    """The fewest fixed steps that reach `error`."""
    enough = 1
    while not error_at(enough) <= error:
        if (enough := 2 * enough) > most:
            raise WrongResultsError(f"{most:,} steps do not reach an error of {error:.2g}")
    counts = range(enough // 2 + 1, enough)
    return counts.start + bisect_left(counts, True, key=lambda steps: error_at(steps) <= error)
