"""Reads a table, such as a pandas DataFrame, whose rows are samples."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error
from kernelc._variable import Variable

_ELEMENT = re.compile(r"(.*?)\s*((?:\[\s*\d+\s*(?:,\s*\d+\s*)*\])*)")

Columns = dict[tuple[int, ...], NDArray[Any]]


@dataclass
class Table:
    inputs: dict[str, NDArray[Any]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def _label(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]"


def _assemble(variable: Variable, columns: Columns) -> NDArray[Any]:
    name = variable.name
    declared = variable.shape[1:] if variable.is_array else variable.shape
    if columns.keys() == {()}:
        whole = columns[()]
        if whole.dtype == object and len(whole) > 0 and np.ndim(whole[0]) > 0:
            if len({np.shape(cell) for cell in whole}) > 1:
                raise Error(f"the cells of the column `{name}` differ in shape")
            whole = np.stack(list(whole))
        # As it stands, a column of three rows would pass for one vector that all samples share.
        if whole.ndim != 1 + len(declared):
            example = (
                f"columns such as `{_label(name, (0,) * len(declared))}`" if declared else "one number a row"
            )
            raise Error(f"`{name}` has shape {variable.shape}, so it needs {example}")
        return whole
    for index in columns:
        fits = len(index) == len(declared) and all(
            n is None or i < n for i, n in zip(index, declared, strict=True)
        )
        if not fits:
            raise Error(
                f"the column `{_label(name, index)}` is no element of `{name}`, of shape {variable.shape}"
            )
    shape = tuple(n or 1 + max(index[axis] for index in columns) for axis, n in enumerate(declared))
    for index in np.ndindex(shape):
        if index not in columns:
            raise Error(f"the table has no column `{_label(name, index)}`")
    stacked = np.stack([columns[index] for index in np.ndindex(shape)], axis=1)
    return stacked.reshape(len(stacked), *shape)


def read_frame(frame: Any, variables: Mapping[str, Variable]) -> Table:
    """A column is named for an input, as `k`, or for an element, as `r[0]`."""
    known = {**{each.alias: each for each in variables.values() if each.alias}, **variables}
    table = Table()
    by_input: dict[Variable, Columns] = {}
    for label in frame.columns:
        match = _ELEMENT.fullmatch(str(label).strip())
        if match is None or match[1] not in known:
            nearest = difflib.get_close_matches(str(label), known, n=1)
            hint = f"; did you mean `{nearest[0]}`?" if nearest else ""
            table.remarks.append(f"the column `{label}` is not an input, and is ignored{hint}")
            continue
        columns = by_input.setdefault(known[match[1]], {})
        index = tuple(int(digits) for digits in re.findall(r"\d+", match[2]))
        values = np.array(frame[label])
        if index in columns or list(frame.columns).count(label) > 1:
            raise Error(f"the table has `{label}` twice")
        columns[index] = values
    if not by_input:
        raise Error(f"no column of the table is an input; the model has {', '.join(variables)}")
    table.inputs = {variable.name: _assemble(variable, columns) for variable, columns in by_input.items()}
    return table
