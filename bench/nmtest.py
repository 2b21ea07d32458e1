"""Holds the dosing library against NONMEM 7.4.3's results in nmtest.csv. scripts/check-dosing runs it.

NONMEM's values have five digits. A row may differ by more only where NONMEM's is no steady state:
after a record with SS whose lag is longer than its interval, for as long as the excess. The evidence is
printed for each such scheme.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import kernelc
from bench.workloads.superposition import Row, amounts
from examples.make_inputs import Reals

TRANSFER = np.array([[-1.5, 0], [1.5, -1.1 / 20]])
ITEMS = ["time", "evid", "amt", "cmt", "rate", "ii", "addl", "ss"]
OF_CENTRAL_DOSES = {"ALAG": "lagt", "F": "bioav", "R": "rat2", "D": "dur2"}


def rows_of(scheme: Any) -> list[Row]:
    return [
        {item.upper(): row[item] for item in ITEMS}
        | {name: row[column] for name, column in OF_CENTRAL_DOSES.items() if row["cmt"] == 2}
        for row in scheme.to_dict("records")
    ]


def rounds_to(values: Any, printed: Any) -> Any:
    """Within half a unit of the fifth digit, and a hundredth of one for the solvers' errors.

    A 0 has no digits. It is met by what flows in during a few rounding errors of the time.
    """
    unit = 10 ** (np.floor(np.log10(np.maximum(np.abs(printed), 1e-300))) - 4)
    return np.abs(values - printed) <= np.where(printed == 0, 1e-8, 0.51 * unit)


def explain(scheme: Any, ours: Reals, differs: Any) -> str | None:
    """None if a row differs for no known reason."""
    time, theirs = scheme["time"].to_numpy(), scheme["cp"].to_numpy()
    doses = scheme[(scheme["ss"] > 0) & (scheme["cmt"] == 2) & (scheme["lagt"] > scheme["ii"])]
    is_excused = np.zeros(len(scheme), bool)
    for dose in doses.itertuples():
        is_excused |= (dose.time <= time) & (time < dose.time + dose.lagt - dose.ii)
    if (differs & ~is_excused).any():
        return None
    lag, interval = doses["lagt"].iloc[0], doses["ii"].iloc[0]
    repeated = sum(
        rounds_to(ours[row], theirs[(time > time[row]) & ((time - time[row]) % interval == 0)]).any()
        for row in np.flatnonzero(differs)
    )
    return (
        f"lag {lag:g} > II {interval:g}; {differs.sum()} rows up to t = {time[differs].max():g} differ. "
        f"NONMEM is negative in {(theirs < 0).sum()}, and for {repeated} it gives our value itself, "
        "whole intervals later"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = pd.read_csv(parser.parse_args().table)
    model = kernelc.load(Path(__file__).with_suffix(".dsl"))
    found = model.run(table[["id", *ITEMS, *OF_CENTRAL_DOSES.values()]], by="id")["conc"]
    counts = {"agree in every row": 0, "differ only where NONMEM has no steady state": 0, "are wrong": 0}
    agree, explained, wrong = counts
    worst, differing_rows = 0.0, 0
    for padded, (name, scheme) in zip(found, table.groupby("id", sort=False), strict=True):
        ours = padded[: len(scheme)]
        exact = 1000 * amounts(rows_of(scheme), TRANSFER)[:, 1] / 20
        error = np.abs(ours - exact).max() / exact.max()
        worst = max(worst, error)
        differs = ~rounds_to(ours, scheme["cp"].to_numpy())
        differing_rows += differs.sum()
        reason = explain(scheme, ours, differs) if differs.any() else ""
        if reason is None or not error < 1e-8:
            print(f"id {name}: WRONG, in {differs.sum()} rows; {error:.1e} from the sum over single doses")
            counts[wrong] += 1
        elif reason:
            print(f"id {name}: {reason}")
            counts[explained] += 1
        else:
            counts[agree] += 1
    print(f"Of {len(found)} schemes,", "; ".join(f"{count} {what}" for what, count in counts.items()) + ".")
    print(f"Of {len(table):,} rows, {len(table) - differing_rows:,} round to NONMEM's five digits.")
    print(f"The largest difference from the sum over single doses is {worst:.1e} of a scheme's peak.")
    return int(counts[wrong] > 0)


if __name__ == "__main__":
    sys.exit(main())
