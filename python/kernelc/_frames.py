"""Hands a table, such as a pandas DataFrame, to the library, which has the rules for its columns."""

import itertools
import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc import _native
from kernelc._arrays import as_input
from kernelc._errors import Error
from kernelc._variable import Variable


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, float) and cell != cell)
    ):
        return ""
    # A fraction is the one number that does not print as one.
    is_fraction = isinstance(cell, numbers.Rational) and not isinstance(cell, numbers.Integral)
    return repr(float(cell)) if is_fraction else str(cell)


def as_cells(heading: str, values: NDArray[Any]) -> object:
    """An array of numbers, or else a list of strings."""
    if values.dtype == object and len(values) > 0 and isinstance(values[0], list | tuple | np.ndarray):
        try:
            return as_input(heading, list(values), takes_ints=False)
        except Error:
            pass  # It may be no input. If it is one, the library refuses its text.
    if values.dtype.kind in "biufc":
        return as_input(heading, values, takes_ints=False)
    return [_as_text(cell) for cell in values]


def _labelled_values(frame: Any) -> Iterator[tuple[Any, Any, bool]]:
    labels = list(frame.columns)
    for position, label in enumerate(labels):
        yield label, frame.iloc[:, position] if hasattr(frame, "iloc") else frame[label], False
    # `groupby` leaves its keys in the index.
    for level in getattr(getattr(frame, "index", None), "names", ()):
        if level is not None and level not in labels:
            yield level, frame.index.get_level_values(level), True


def columns_of(frame: Any) -> list["_native.Column"]:
    return [
        (str(label), as_cells(str(label), np.asarray(values)), is_index)
        for label, values, is_index in _labelled_values(frame)
    ]


def index_of_samples(inputs: Any, options: Mapping[str, Any], samples: int) -> Any:
    """That of the pandas object whose rows are the samples, or None. pandas aligns by it, not by position."""
    if options.get("by") is not None:
        return None
    for given in inputs.values() if isinstance(inputs, Mapping) else [inputs]:
        if not hasattr(given, "iloc") or len(given) == 0:
            continue
        if len(given) == samples:
            return given.index
        repeat = int(options.get("repeat") or 1)
        if given is inputs and (options.get("sweep") or repeat > 1) and samples % (len(given) * repeat) == 0:
            return given.index[np.arange(samples) // repeat % len(given)]
    return None


def has_element_columns(name: str, value: Any) -> bool:
    return any(str(label).startswith(f"{name}[") for label in getattr(value, "columns", ()))


def _refuse_other_order(name: str, rows: Any, other: str, theirs: Any) -> None:
    if len(rows) == len(theirs) and not rows.equals(theirs) and rows.isin(theirs).all():
        raise Error(f"the rows of {name} and {other} are in different orders; align them first")


def refuse_misaligned(inputs: Mapping[str, Any], table: Any, variables: Mapping[str, Variable]) -> None:
    """Rows are taken by position, so pandas objects whose labels say otherwise are refused."""
    labelled = {name: value for name, value in inputs.items() if hasattr(value, "iloc")}
    for name, value in labelled.items() if hasattr(table, "iloc") else ():
        _refuse_other_order(f"`{name}`", value.index, "the table", table.index)
    for (name, value), (other, theirs) in itertools.permutations(labelled.items(), 2):
        _refuse_other_order(f"`{name}`", value.index, f"`{other}`", theirs.index)
        if (
            value.index.equals(theirs.index)
            and name in variables
            and not variables[name].is_array
            and value.shape == variables[name].shape
            and theirs.shape != getattr(variables.get(other), "shape", ())
        ):
            raise Error(
                f"`{name}` has a row for each row of `{other}`, but also the shape of one shared value; "
                "give it as a NumPy array, with a sample axis or without"
            )
