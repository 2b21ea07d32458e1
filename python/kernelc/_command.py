"""Turns the arguments of a call into the settings of a command."""

import os
import re
import weakref
from collections.abc import Callable, Container, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from numpy.lib.npyio import NpzFile

from kernelc import _native
from kernelc._arrays import as_input
from kernelc._errors import Error, warn
from kernelc._frames import as_cells, columns_of, has_element_columns, refuse_misaligned
from kernelc._gpu_arrays import is_on_gpu
from kernelc._options import FilePath, FitOptions, Inputs, as_names, cache_folder, is_path
from kernelc._progress import ProgressLine
from kernelc._rows import end_to_end, is_list_of_arrays
from kernelc._variable import Variable

_T = TypeVar("_T")


class RunArrays(dict[str, Any]):
    """The results of a run, which may start the next one."""


@dataclass(frozen=True)
class Subject:
    """What a command is about: a loaded model, or a file of which nothing is known yet."""

    file: FilePath = ""
    model: _native.Model | None = None
    inputs: Mapping[str, Variable] = field(default_factory=dict)
    results: Container[str] = ()
    cache: bool | FilePath = True

    @cached_property
    def has_rows(self) -> bool:
        """Whether a param's length may differ by sample."""
        return any(each.length for each in self.inputs.values())

    def takes_ints(self, name: str) -> bool:
        return any(
            name in (each.name, each.alias) and each.dtype.kind == "i" for each in self.inputs.values()
        )


def text_setting(key: str, value: object) -> "_native.Setting":
    if isinstance(value, bool):
        value = str(value).lower()
    # A path need not be UTF-8.
    return key, os.fsencode(value if isinstance(value, os.PathLike) else str(value)), None


def quoted(names: Iterable[str]) -> str:
    return ",".join('"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in names)


def keep_setting(names: str | Iterable[str]) -> "_native.Setting":
    return text_setting("keep", quoted(as_names(names)) or "[]")


def _in_order(name: str, levels: Iterable[str]) -> list[str]:
    """The words that stand for 0, 1, ..."""
    if isinstance(levels, Mapping) and set(levels.values()) == set(range(len(levels))):
        return as_names(sorted(levels, key=levels.__getitem__))
    if isinstance(levels, Mapping | Set):
        raise Error(f"the levels of `{name}` must be a list of words, or a dict from words to 0, 1, ...")
    return as_names(levels)


class Command:
    """Collects settings, and then makes one call of the library."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.settings: list[_native.Setting] = []
        self.table: list[_native.Column] | None = None

    def add(self, key: str, value: object) -> None:
        self.settings.append(text_setting(key, value))

    def add_values(self, key: str, name: str, value: Any) -> None:
        """For `set`, `sweep` and `times`. The last two take text, as on the command line."""
        if isinstance(value, os.PathLike) or (isinstance(value, str) and key != "set"):
            text = value if isinstance(value, str) else f"@{os.fspath(value)}"
            self.add(key, text if key == "times" else f"{name}={text}")
        elif is_on_gpu(value):
            raise Error(
                f"`{name}` is on the GPU, but sweeps, repeats, files and replays take arrays on the host"
            )
        else:
            array = as_input(name, value, self.subject.takes_ints(name))
            self.settings.append((key, name.encode(), array))

    def add_tables(self, inputs: Inputs, options: Mapping[str, Any]) -> None:
        """Files or a DataFrame, and the options that say how to read their columns."""
        if is_path(inputs) or (isinstance(inputs, list) and inputs and all(map(is_path, inputs))):
            for path in inputs if isinstance(inputs, list) else [inputs]:
                self.add("in", path)
        elif hasattr(inputs, "columns"):
            self.table = columns_of(inputs)
        elif isinstance(inputs, RunArrays | NpzFile) and self.subject.model is None:
            self.table = [(name, as_cells(name, values), True) for name, values in inputs.items()]
        elif not isinstance(inputs, Mapping | None):
            raise TypeError(f"the inputs must be a dict, a DataFrame or a path, not {type(inputs).__name__}")
        if (by := options.get("by")) is not None:
            if not isinstance(by, str):
                raise TypeError("`by` takes the name of one column")
            if isinstance(inputs, dict):
                raise TypeError("`by` groups the rows of a table; pass `pandas.DataFrame(inputs)`")
            self.add("by", by)
        for name, heading in by_name(options, "column").items():
            self.add("column", f"{name}={quoted([str(heading)])}")
        for name, levels in by_name(options, "levels").items():
            self.add(
                "levels", f"{name}={levels if isinstance(levels, str) else quoted(_in_order(name, levels))}"
            )

    def add_results(self, options: Mapping[str, Any]) -> None:
        """The options that decide which results there are."""
        if options.get("times") is not None:
            self.add_values("times", "times", options["times"])
        if options.get("keep") is not None:
            self.settings.append(keep_setting(options["keep"]))

    def call(
        self,
        function: Callable[[_native.Command], _T],
        progress: ProgressLine | None = None,
        holds_all: bool = False,
        uses_mpi: bool = False,
    ) -> _T:
        """The result refers to `progress` weakly, since the garbage collector could not see a cycle there."""
        subject = self.subject
        tell = weakref.proxy(progress) if progress is not None and progress.is_wanted else None
        folder = cache_folder(subject.cache)
        native = _native.Command(
            subject.file, subject.model, self.settings, self.table, folder, holds_all, uses_mpi, tell
        )
        try:
            result = function(native)
        except Error as error:
            for flag, option in dict.fromkeys(re.findall(r"(?<!\S)`?(--?([a-z]+))\b", str(error))):
                if option in FitOptions.__annotations__:
                    error.add_note(f"In Python, `{flag}` is the option `{option}=`.")
            raise
        for notice in native.notices():
            warn(notice.rstrip())
        return result


def by_name(options: Mapping[str, Any], option: str) -> Mapping[str, Any]:
    value = options.get(option)
    if not isinstance(value, Mapping | None):
        raise TypeError(f"`{option}` must be a dict, not {type(value).__name__}")
    return value or {}


def with_rows_end_to_end(
    subject: Subject, inputs: Inputs, options: Mapping[str, Any]
) -> tuple[Inputs, Mapping[str, Any]]:
    """Moves each list of arrays, from a dict or a DataFrame's cells, to `set`, as the library takes it."""
    if not subject.has_rows:
        return inputs, options
    table: Any = inputs
    names = [*table] if isinstance(table, Mapping) else [*table.columns] if hasattr(table, "iloc") else []
    listed = {
        name: table[name]
        for name in names
        if name in subject.inputs and subject.inputs[name].length and is_list_of_arrays(table[name])
    }
    if listed and isinstance(table, Mapping):
        inputs = {name: value for name, value in table.items() if name not in listed}
    elif listed:
        inputs = table.drop(columns=list(listed)) if len(listed) < len(names) else None
        listed = {name: list(cells) for name, cells in listed.items()}
    return inputs, {**options, "set": end_to_end(listed | dict(by_name(options, "set")), subject.inputs)}


def named_values(inputs: Inputs, options: Mapping[str, Any], subject: Subject) -> dict[str, Any]:
    """The inputs that are given by name, in a dict or in `set`."""
    given = dict(inputs) if isinstance(inputs, Mapping) else {}
    if isinstance(inputs, RunArrays | NpzFile):
        # With no model at hand, the library judges them, as a table.
        given = _inputs_among(given, subject) if subject.model is not None else {}
    given.update(by_name(options, "set"))
    if isinstance(given.get("method"), str) and "method" not in subject.inputs:
        raise Error("the method is compiled in; choose it in the model's `solve`")
    for name in (
        given.keys() & {*by_name(options, "levels"), *(options.get("keep") or ())} if subject.model else ()
    ):
        if not is_on_gpu(given[name]) and not is_path(given[name]) and _holds_words(given[name]):
            raise Error(f"`{name}` holds words, which only a table may; pass `pandas.DataFrame(inputs)`")
    refuse_misaligned(given, inputs, subject.inputs)
    return {
        str(name): _from_element_columns(name, value, subject) if has_element_columns(name, value) else value
        # An element overrules its whole, wherever it stands.
        for name, value in sorted(given.items(), key=lambda named: "[" in str(named[0]))
    }


def _holds_words(values: Any) -> bool:
    is_listed = isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 1
    return is_listed and isinstance(next(iter(values), None), str)


def _inputs_among(arrays: Mapping[str, Any], subject: Subject) -> dict[str, Any]:
    """The results of a run, from memory or from a .npz, start the next one."""
    known = {*subject.inputs, *(each.alias for each in subject.inputs.values())}
    given = {name: value for name, value in arrays.items() if name in known}
    if not given:
        raise Error(
            f"none of these arrays is an input; they are {', '.join(arrays) or 'none'}, "
            f"and the model has {', '.join(subject.inputs)}"
        )
    for name in arrays.keys() - known:
        if name not in subject.results and name != "t.end" and not name.startswith("initial."):
            warn(f"ignoring `{name}`, which is not an input")
    return given


def _from_element_columns(name: str, frame: Any, subject: Subject) -> Any:
    if name not in subject.inputs:
        raise Error(f"`{name}` is a table; pass that as the inputs, or give an array")
    command = Command(subject)
    command.table = [column for column in columns_of(frame) if column[0].strip().startswith(f"{name}[")]
    return command.call(_native.Command.read_inputs)[1].arrays({})[name]
