"""Builds an arm that is written in C++, and calls it. native.hpp has the other side."""

import ctypes
import hashlib
import math
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.card.arms.interface import Arrays, Run

HERE = Path(__file__).parent
OPTIONS = ["-std=c++20", "-O3", "-march=native", "-ffp-contract=fast", "-fno-math-errno", "-fopenmp"]
# With this, g++ 12 takes 30% less time on Pleiades, and no more on the rest.
OPTIONS += ["-fno-tree-slp-vectorize"]


def build(source: Path, cache: Path, flags: Sequence[str] = ()) -> ctypes.CDLL:
    text = b"".join(file.read_bytes() for file in [source, *sorted(HERE.glob("*.hpp"))])
    library = cache / f"{hashlib.sha256(text + ' '.join(flags).encode()).hexdigest()}.so"
    if not library.exists():
        command = ["g++", *OPTIONS, "-shared", "-fPIC", f"-I{HERE.parents[2]}"]
        subprocess.run([*command, source, "-o", library, *flags], check=True)
    return ctypes.CDLL(str(library))


def prepare(
    start: Arrays,
    threads: int,
    source: str,
    shapes: dict[str, list[int]],
    tolerance: float = 0,
    flags: Sequence[str] = (),
) -> Run:
    """A sample's inputs lie in one row, in the order of `start`, and its results in the order of `shapes`."""
    solve = build(HERE / source, Path(os.environ["CARD_CACHE_DIR"]), flags).solve
    solve.argtypes = [ctypes.c_int64, *[ctypes.c_void_p] * 3, ctypes.c_double, ctypes.c_int]
    solve.restype = None
    count = len(next(iter(start.values())))
    rows = np.hstack([values.reshape(count, -1) for values in start.values()])
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    found, steps = np.empty((count, ends[-1])), np.empty((count, 2), np.int32)
    results = {"accepted": steps[:, 0], "rejected": steps[:, 1]}
    for (name, shape), columns in zip(shapes.items(), np.hsplit(found, ends[:-1]), strict=True):
        results[name] = columns.reshape(count, *shape)

    def run() -> Arrays:
        solve(count, rows.ctypes.data, found.ctypes.data, steps.ctypes.data, tolerance, threads)
        return results

    return run
