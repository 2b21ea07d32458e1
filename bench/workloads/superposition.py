"""The amounts of a linear compartment model at each row of a NONMEM table, as a sum over single doses.

It shares no method with dsl/std/dosing.dsl: each dose decays in the matrix's eigenvectors, and a steady
state is a long history of doses.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from examples.make_inputs import Reals

Row = Mapping[str, float]
"""NONMEM's items, and the dose's ALAG, F, R and D. Only TIME is needed."""

# Older doses have decayed by e to this power.
FORGOTTEN = 40


def modes_after(dose: Row, time: float, rates: Reals) -> Reals:
    """What is left at `time` of a row's doses, in each mode."""
    amount, rate = dose.get("F", 1) * dose.get("AMT", 0), dose.get("RATE", 0)
    rate = dose["R"] if rate == -1 else amount / dose["D"] if rate == -2 else rate
    interval, lag, since = dose.get("II", 0), dose.get("ALAG", 0), time - dose["TIME"]
    if dose.get("SS") and not interval:
        return np.asarray(rate * np.exp(-rates * since) / rates)
    duration = amount / rate if rate else 0
    history = int((FORGOTTEN / rates.min() + lag + duration) / interval) + 1 if dose.get("SS") else 0
    numbers = np.arange(-history, int(dose.get("ADDL", 0)) + 1)
    ages = since - lag - numbers * interval
    ages = ages[(ages > 0) | ((ages == 0) & ((numbers == 0) | (lag > 0))), None]
    if not rate:
        return np.asarray(amount * np.exp(-rates * ages).sum(axis=0))
    infused = np.minimum(ages, duration)
    return np.asarray(
        (-rate / rates * np.expm1(-rates * infused) * np.exp(rates * (infused - ages))).sum(axis=0)
    )


def amounts(rows: Sequence[Row], matrix: Reals) -> Reals:
    """For `amount' = matrix @ amount`, whose eigenvalues are real, negative and distinct."""
    eigenvalues, vectors = np.linalg.eig(matrix)
    into_modes = np.linalg.inv(vectors)
    doses: list[Row] = []
    found = np.zeros((len(rows), len(matrix)))
    for index, row in enumerate(rows):
        if row.get("EVID", 0) >= 3 or row.get("SS") in (1, 3):
            doses = []
        if row.get("EVID") in (1, 4):
            doses.append(row)
        for dose in doses:
            modes = modes_after(dose, row["TIME"], -eigenvalues.real)
            found[index] += (vectors @ (modes * into_modes[:, int(dose.get("CMT") or 1) - 1])).real
    return found
