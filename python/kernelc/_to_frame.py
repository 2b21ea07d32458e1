"""Lays results out as the columns of a DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error
from kernelc._report import Status
from kernelc._rows import is_within

Columns = dict[str, NDArray[Any]]


def _elements(name: str, rows: NDArray[Any]) -> Columns:
    """Headed as in a CSV file of results."""
    if name == "status":
        return {name: np.array([status.name for status in Status], object)[rows]}
    if rows.ndim == 1:
        return {name: rows}
    return {f"{name}[{','.join(map(str, index))}]": rows[:, *index] for index in np.ndindex(rows.shape[1:])}


def wide_columns(arrays: Mapping[str, NDArray[Any]]) -> Columns:
    return {
        heading: column for name, rows in arrays.items() for heading, column in _elements(name, rows).items()
    }


def long_columns(arrays: Mapping[str, NDArray[Any]], times: Mapping[str, NDArray[Any]]) -> Columns:
    """`times` has those of each saved result, with a sample axis."""
    if not times:
        raise Error(
            "no result is saved at several times; run with `times=`, or leave out `long=True`. "
            "A record is laid out only wide"
        )
    (first, common), *others = times.items()
    for name, own in others:
        if not np.array_equal(own, common, equal_nan=True):
            raise Error(f"`{first}` and `{name}` are saved at different times; keep only one of them")
    samples, count = common.shape
    columns = {"sample" if "sample" not in arrays else "sample.row": np.arange(samples).repeat(count)}
    columns["t"] = common.ravel()
    for name, rows in arrays.items():
        if name in times:
            columns |= _elements(name, rows.reshape(samples * count, *rows.shape[2:]))
        else:
            columns |= _elements("t.end" if name == "t" else name, rows.repeat(count, axis=0))
    return columns


def entry_columns(
    arrays: Mapping[str, NDArray[Any]], length_of: Mapping[str, str]
) -> tuple[Columns, NDArray[Any]]:
    """A row for each row of a sample's own data, as in CSV; and the sample that each is of."""
    (first, size), *others = length_of.items()
    for name, other in others:
        if other != size:
            raise Error(f"`{first}` has `{size}` rows and `{name}` has `{other}`; keep only one of them")
    count, longest = arrays[first].shape[:2]
    lengths = arrays[size] if size in arrays else np.full(count, longest)
    # A sample with no rows still has its other results.
    samples, places = np.nonzero(is_within(np.maximum(lengths, 1), max(longest, 1)))
    columns = {"sample" if "sample" not in arrays else "sample.row": samples}
    for name, rows in arrays.items():
        if name not in length_of:
            columns |= _elements(name, rows[samples])
        elif longest > 0:
            columns |= _elements(name, rows[samples, places])
    return columns, samples
