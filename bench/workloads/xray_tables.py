"""Tables of (energy in eV, f1, f2)."""

from pathlib import Path

import numpy as np

from examples.make_inputs import Reals


def made_up_table(electrons: int, edges: list[float], knots: int) -> Reals:
    """Laid out like a real one: knots roughly even in the logarithm, and pairs 0.2 eV apart at the edges."""
    spread = np.geomspace(29.3, 30000, knots - 2 * len(edges))
    spread[1:-1] *= np.random.default_rng(electrons).uniform(0.995, 1.005, spread.size - 2)
    ev = np.sort(np.concatenate([spread, np.array(edges) - 0.1, np.array(edges) + 0.1]))
    f1 = electrons * (1 - 0.6 * (29.3 / ev) ** 0.5)
    f2 = 0.5 * (29.3 / ev) ** 0.8
    for edge in edges:
        f1 *= 1 - 0.7 / (1 + 20 * np.abs(np.log(ev / edge)))
        f2 += np.where(ev > edge, 4 * (edge / ev) ** 1.7, 0)
    return np.column_stack([ev, f1, f2])


def made_up_tables() -> tuple[Reals, Reals]:
    return made_up_table(14, [99.8, 1838.9], 437), made_up_table(8, [543.1], 435)


def read_table(path: Path) -> Reals:
    """From text with commas or blanks between the numbers. A header and comments are passed over."""
    lines = [line.strip().replace(",", " ") for line in path.read_text().splitlines()]
    return np.loadtxt([line for line in lines if line[:1].isdigit()])
