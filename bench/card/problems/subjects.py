"""Subjects for examples/population.dsl, each with a regimen and observation times of its own."""

import numpy as np

from bench.card.arms.interface import Arrays
from bench.workloads.superposition import amounts
from examples.make_inputs import Reals

COLUMNS = ["TIME", "EVID", "AMT", "CMT", "RATE", "II", "ADDL", "SS"]
"""These lie end to end, and `n` has each subject's number of rows."""


def draw_rows(random: np.random.Generator) -> list[list[float]]:
    """Half start with an infusion. All take tablets, whose dose is changed once, and give 5 to 20 samples."""
    interval = random.choice([8, 12, 24])
    first, second = random.integers(2, 8, 2)
    start = random.uniform(0, 4)
    change = start + first * interval + random.uniform(-1, 1)
    rows = [
        [start, 1, random.uniform(50, 200), 1, 0, interval, first - 1, 0],
        [change, 1, random.uniform(50, 200), 1, 0, interval, second - 1, 0],
    ]
    if random.random() < 0.5:
        rows.append([0, 1, random.uniform(100, 300), 2, random.uniform(100, 400), 0, 0, 0])
    times = random.uniform(start, change + (second + 1) * interval, random.integers(5, 21))
    return sorted(rows + [[time, 0, 0, 2, 0, 0, 0, 0] for time in times])


def draw(count: int) -> Arrays:
    """The first subjects do not depend on how many there are."""
    random = np.random.default_rng(0)
    subjects = [(draw_rows(random), random.normal(0, [0.2, 0.3, 0.3, 0.2, 0.5])) for _ in range(count)]
    table = np.array([row for rows, _ in subjects for row in rows])
    effects = np.array([effects for _, effects in subjects])
    return dict(zip(COLUMNS, table.T.copy(), strict=True)) | {
        "n": np.array([len(rows) for rows, _ in subjects]),
        "WT": 70 * np.exp(effects[:, 0]),
        "lag": 0.5 * np.exp(effects[:, 1]),
        "eta": effects[:, 2:].copy(),
    }


def some_of(start: Arrays, first: int, end: int) -> Arrays:
    rows = slice(start["n"][:first].sum(), start["n"][:end].sum())
    return {name: values[rows if name in COLUMNS else slice(first, end)] for name, values in start.items()}


def concentrations(subject: Arrays, bioavailability: float = 0.8) -> Reals:
    """At each row of one subject."""
    size = subject["WT"][0] / 70
    clearance, volume, absorption = np.exp(subject["eta"][0]) * [5 * size**0.75, 50 * size, 1.2]
    transfer = [[-absorption, 0, 0], [absorption, -(clearance + 8) / volume, 0.08], [0, 8 / volume, -0.08]]
    rows = [{name: subject[name][row] for name in COLUMNS} for row in range(subject["n"][0])]
    oral = {"ALAG": subject["lag"][0], "F": bioavailability}
    found = amounts([row | oral if row["CMT"] == 1 else row for row in rows], np.array(transfer))
    return np.asarray(found[:, 1] / volume)
