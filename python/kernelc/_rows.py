"""Params whose length differs by sample, between Python's lists of arrays and the library's rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error
from kernelc._numbers import as_numbers
from kernelc._variable import Variable


def is_list_of_arrays(value: Any) -> bool:
    holds_objects = getattr(value, "dtype", None) == np.dtype(object) and getattr(value, "ndim", 0) == 1
    if not (isinstance(value, list | tuple) or holds_objects):
        return False
    first = next(iter(value), None)
    return isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0


def _rows_of_each(variable: Variable, value: Any) -> list[NDArray[Any]] | None:
    """None if the list is one array that the samples share."""
    rank = len(variable.shape)
    arrays = [as_numbers(variable.name, each, variable.dtype.kind == "i") for each in value]
    if all(each.ndim == rank - 1 and each.size > 0 for each in arrays):
        return None
    for sample, each in enumerate(arrays):
        if each.shape != (0,) and (each.ndim != rank or each.shape[1:] != variable.shape[1:]):
            raise Error(
                f"`{variable.name}` has shape {each.shape} in sample {sample}, which is no list of rows"
            )
    return arrays


def end_to_end(given: Mapping[str, Any], inputs: Mapping[str, Variable]) -> dict[str, Any]:
    """Joins each list of arrays that differ in length, and adds their lengths under the name of the size."""
    joined = dict(given)
    givers: dict[str, str] = {}
    for name, value in given.items():
        variable = inputs.get(name)
        if variable is None or not variable.length or not is_list_of_arrays(value):
            continue
        arrays = _rows_of_each(variable, value)
        if arrays is None or {len(each) for each in arrays} == {len(arrays[0])} != {0}:
            continue
        lengths = np.array([len(each) for each in arrays], np.int64)
        theirs = np.asarray(joined.setdefault(variable.length, lengths))
        other = givers.setdefault(variable.length, variable.length if variable.length in given else name)
        if theirs.shape != lengths.shape:
            raise Error(f"`{name}` has {len(lengths)} samples, but `{other}` has {theirs.size}")
        for sample in np.flatnonzero(theirs != lengths)[:1]:
            raise Error(
                f"sample {sample} has {lengths[sample]} rows in `{name}`, but {theirs[sample]} in `{other}`"
            )
        filled = [each for each in arrays if len(each) > 0]
        joined[name] = (
            np.concatenate(filled) if filled else np.zeros((0, *variable.shape[1:]), variable.dtype)
        )
    return joined


def is_within(lengths: NDArray[Any], longest: int) -> NDArray[np.bool_]:
    """For each place in a padded array, whether it holds one of its sample's rows."""
    return np.arange(longest) < lengths[:, None]


def padded(rows: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    longest = int(lengths.max(initial=0))
    whole = np.full(
        (len(lengths), longest, *rows.shape[1:]), np.nan if rows.dtype.kind in "fc" else 0, rows.dtype
    )
    whole[is_within(lengths, longest)] = rows
    return whole
