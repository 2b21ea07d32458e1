from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Variable:
    """An input or a result of one sample."""

    name: str
    alias: str
    """Another name that an input takes, as `t1` for `solve.t1`; or empty."""
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    """None for an extent that the data decide."""
    is_array: bool
    is_required: bool
    length: str = ""
    """The name of its first extent, if each sample may have its own."""
