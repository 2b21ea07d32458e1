"""Writes the inputs of overlap.dsl and tiling.dsl as .npz files. Needs NumPy."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Inputs = dict[str, Any]


def scattered(random: np.random.Generator, count: int, spread: float) -> Reals:
    return random.standard_normal((count, 3)) * spread


def rotate(points: int = 1024, seed: int = 0) -> Inputs:
    random = np.random.default_rng(seed)
    return {
        "point": scattered(random, points, np.cbrt(points)),
        "axis": random.standard_normal(3),
        "angle": 0.7,
    }


def candidates(spheres: int = 512, positions: int = 360, seed: int = 0) -> Inputs:
    random = np.random.default_rng(seed)
    return {
        "centres": scattered(random, spheres, 1.5 * np.cbrt(spheres)),
        "radii": random.uniform(0.8, 1.2, spheres),
        "position": scattered(random, positions, np.cbrt(spheres)),
        "radius": 1.0,
    }


def clusters(spheres: int = 256, seed: int = 0) -> Inputs:
    random = np.random.default_rng(seed)
    spread = 1.5 * np.cbrt(spheres)
    return {
        "centres": scattered(random, spheres, spread),
        "radii": random.uniform(0.8, 1.2, spheres),
        "moving": scattered(random, spheres, spread),
        "moving_radii": random.uniform(0.8, 1.2, spheres),
    }


def healpix_directions(nside: int) -> Reals:
    """Unit vectors to the centres of the HEALPix pixels, in nested order. `nside` is a power of 2."""
    face, place = np.divmod(np.arange(12 * nside**2), nside**2)
    bits = range(nside.bit_length())
    x = sum(((place >> (2 * bit)) & 1) << bit for bit in bits)
    y = sum(((place >> (2 * bit + 1)) & 1) << bit for bit in bits)
    ring = (2 + face // 4) * nside - x - y - 1
    # A quarter of the pixels in the ring: fewer than `nside` only in the polar caps.
    quarter = np.minimum(np.minimum(ring, 4 * nside - ring), nside)
    in_cap = np.sign(2 * nside - ring) * (1 - quarter**2 / (3 * nside**2))
    z = np.where(quarter < nside, in_cap, (2 * nside - ring) * 2 / (3 * nside))
    face_longitude = 2 * (face % 4) + (face // 4 != 1)
    longitude = np.pi / 4 * (face_longitude + (x - y) / quarter)
    across = np.sqrt(1 - z**2)
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), z])


def tiling(side: int = 64, nside: int = 64, seed: int = 0) -> Inputs:
    return {
        "box": np.random.default_rng(seed).standard_normal((side, side, side)),
        "direction": healpix_directions(nside),
        "radius": 0.39 * side,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), help="where to write (default: here)")
    folder: Path = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for make in (rotate, candidates, clusters, tiling):
        path = folder / f"{make.__name__}.npz"
        np.savez(path, **make())
        print(path)


if __name__ == "__main__":
    main()
