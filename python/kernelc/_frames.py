"""Reads a table, such as a pandas DataFrame, whose rows are samples."""

import difflib
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error
from kernelc._numbers import as_numbers
from kernelc._variable import Variable

_ELEMENT = re.compile(r"(.*?)\s*((?:\[\s*\d+\s*(?:,\s*\d+\s*)*\])*)(\.re|\.im|)")

Columns = dict[tuple[int, ...], NDArray[Any]]


@dataclass
class Table:
    inputs: dict[str, NDArray[Any]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def _label(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]"


def _assemble(variable: Variable, columns: Columns) -> NDArray[Any]:
    name = variable.name
    takes_ints = variable.dtype.kind == "i"
    declared = variable.shape[1:] if variable.is_array else variable.shape
    if columns.keys() == {()}:
        whole = columns[()]
        if whole.dtype == object and len(whole) > 0 and np.ndim(whole[0]) > 0:
            if len({np.shape(cell) for cell in whole}) > 1:
                raise Error(f"the cells of the column `{name}` differ in shape")
            whole = as_numbers(name, list(whole), takes_ints)
        if len(whole) == 0:
            return np.empty((0, *(n or 0 for n in declared)), variable.dtype)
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
    parts = [as_numbers(name, columns[index], takes_ints) for index in np.ndindex(shape)]
    if takes_ints and len({part.dtype for part in parts}) > 1:
        parts = [as_numbers(name, part.astype(object), takes_ints) for part in parts]
    stacked = np.stack(parts, axis=1)
    return stacked.reshape(len(stacked), *shape)


def _join_parts(variable: Variable, index: tuple[int, ...], parts: dict[str, NDArray[Any]]) -> NDArray[Any]:
    if parts.keys() == {""}:
        return parts[""]
    label = _label(variable.name, index) if index else variable.name
    if variable.dtype.kind != "c" or parts.keys() != {".re", ".im"}:
        wanted = f", or `{label}.re` and `{label}.im`" if variable.dtype.kind == "c" else ""
        raise Error(f"the table needs just the column `{label}`{wanted}")
    joined = as_numbers(label, parts[".re"], takes_ints=False).astype(complex)
    joined.imag = as_numbers(label, parts[".im"], takes_ints=False)
    return joined


def _columns(frame: Any) -> Iterator[tuple[str, Any, bool]]:
    """Each with its label and whether it is a level of the index, where `groupby` leaves its keys."""
    labels = list(frame.columns)
    for label in labels:
        if labels.count(label) > 1:
            raise Error(f"the table has `{label}` twice")
        yield str(label), frame[label], False
    for level in getattr(getattr(frame, "index", None), "names", ()):
        if level is not None and level not in labels:
            yield str(level), frame.index.get_level_values(level), True


def read_frame(frame: Any, variables: Mapping[str, Variable]) -> Table:
    """A column is named for an input, as `k`, for an element, as `r[0]`, or for a part, as `z.re`."""
    known = {**{each.alias: each for each in variables.values() if each.alias}, **variables}
    table = Table()
    found: dict[Variable, dict[tuple[int, ...], dict[str, NDArray[Any]]]] = {}
    for label, values, is_index in _columns(frame):
        match = _ELEMENT.fullmatch(label.strip())
        if match is None or match[1] not in known:
            nearest = difflib.get_close_matches(label, known, n=1)
            hint = f"; did you mean `{nearest[0]}`?" if nearest else ""
            if not is_index:
                table.remarks.append(f"the column `{label}` is not an input, and is ignored{hint}")
            continue
        index = tuple(int(digits) for digits in re.findall(r"\d+", match[2]))
        parts = found.setdefault(known[match[1]], {}).setdefault(index, {})
        if match[3] in parts:
            raise Error(f"the table has `{label}` twice")
        parts[match[3]] = np.array(values)
    if not found:
        raise Error(
            f"no column of the table is an input; it has {', '.join(map(str, list(frame.columns)[:8]))}, "
            f"and the model has {', '.join(variables)}"
        )
    for variable, elements in found.items():
        columns = {index: _join_parts(variable, index, parts) for index, parts in elements.items()}
        table.inputs[variable.name] = _assemble(variable, columns)
    return table


def read_labelled(inputs: Mapping[str, Any], variables: Mapping[str, Variable]) -> Mapping[str, Any]:
    """Rows are taken by position, so pandas objects whose labels say otherwise are refused."""
    labelled = {name: value for name, value in inputs.items() if hasattr(value, "iloc")}
    by_position = dict(inputs)
    for (name, value), (other, theirs) in itertools.permutations(labelled.items(), 2):
        if not value.index.equals(theirs.index):
            if len(value) == len(theirs) and value.index.isin(theirs.index).all():
                raise Error(f"the rows of `{name}` and `{other}` are in different orders; align them first")
        elif (
            name in variables
            and not variables[name].is_array
            and value.shape == variables[name].shape
            and theirs.shape != getattr(variables.get(other), "shape", ())
        ):
            raise Error(
                f"`{name}` has a row for each row of `{other}`, but also the shape of one shared value; "
                "give it as a NumPy array, with a sample axis or without"
            )
    for name, value in labelled.items():
        labels = getattr(value, "columns", ())
        if name in variables and any(str(label).startswith(f"{name}[") for label in labels):
            by_position[name] = read_frame(value, {name: variables[name]}).inputs[name]
    return by_position
