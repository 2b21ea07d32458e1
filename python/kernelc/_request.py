"""A run that the runtime makes alone, on the caller's own arrays. A study goes by `_study` instead."""

import operator
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from kernelc import _native
from kernelc._arrays import RequestArrays, Staged
from kernelc._command import Command, Subject, named_values
from kernelc._errors import Error
from kernelc._fit import add_fit
from kernelc._gpu_arrays import GpuArray, is_on_gpu
from kernelc._options import Inputs, as_names
from kernelc._progress import ProgressLine

# In the order of the C API's numbers.
_DEVICES = ("auto", "cpu", "cuda")
_MODES = ("auto", "graph", "compacted", "reordered", "persistent")
_SAMPLINGS = ("random", "sobol", "lhs")
_TIMES = "solve.times"
_STARTS = "fit.starts"
_STRATA = "sampling.strata"


@dataclass(frozen=True)
class Request:
    subject: Subject
    model: _native.Model
    """The subject's, or a variant of it."""
    native: _native.Request
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    followed: list[Staged | GpuArray]
    options: Mapping[str, Any]
    progress: ProgressLine
    """`native` refers to it weakly, since the garbage collector could not see a cycle through there."""

    @property
    def times(self) -> Any:
        return self.inputs.get(_TIMES)

    def is_on_host(self) -> bool:
        return all(isinstance(array, np.ndarray) for array in (*self.inputs.values(), *self.outputs.values()))

    def overwrites_inputs(self) -> bool:
        inputs = [array for array in self.inputs.values() if isinstance(array, np.ndarray)]
        outputs = [array for array in self.outputs.values() if isinstance(array, np.ndarray)]
        return any(np.may_share_memory(read, written) for read in inputs for written in outputs)

    def review(self, run: _native.Results, inputs: Mapping[str, Any]) -> _native.Outcome:
        command = Command(self.subject)
        for name, array in sorted(inputs.items(), key=lambda named: "[" in named[0]):
            if not isinstance(array, np.ndarray):
                raise Error(f"`{name}` was on the GPU, but plots and replays take arrays on the host")
            if name != _STARTS:
                command.add_values("times" if name == _TIMES else "set", name, array)
        command.add("n", run.report()["samples"])
        for key in ("seed", "first"):
            command.add(key, _whole(self.options, key, bits=64) or 0)
        command.add("sampling", self.options.get("sampling") or "random")
        # The bounds are among the inputs by now.
        add_fit(command, self.options, with_bounds=False)
        if self.options.get("keep") is not None:
            command.add_results({"keep": [*self.outputs, *as_names(self.options["keep"])]})
        return command.call(lambda native: native.review(run))


def _whole(options: Mapping[str, Any], name: str, least: int = 0, bits: int = 63) -> int | None:
    value = options.get(name)
    if value is None:
        return None
    # So that `n=1e6` works.
    number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    if not least <= number < 2**bits:
        raise Error(f"`{name}` must be from {least} to 2^{bits} - 1, not {value}")
    return number


def _choice(options: Mapping[str, Any], name: str, choices: tuple[str, ...]) -> int:
    value = options.get(name, "auto")
    if value not in choices:
        raise Error(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def native_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are plain numbers, checked, as `_native.Request` takes them."""
    return {
        "samples": _whole(options, "n"),
        "seed": _whole(options, "seed", bits=64) or 0,
        "first": _whole(options, "first") or 0,
        "threads": _whole(options, "threads", least=1, bits=31) or 0,
        "device": _choice(options, "device", _DEVICES),
        "mode": _choice(options, "mode", _MODES),
        "gpu_memory": _whole(options, "gpu_memory", least=1) or 0,
        "fixed_tables": bool(options.get("fixed_tables")),
        "sampling": 0 if options.get("sampling") is None else 1 + _choice(options, "sampling", _SAMPLINGS),
    }


def _may_be_for_each_state(name: str, value: Any) -> bool:
    """In SciPy, a list of tolerances has one for each state. Here the library may have to say otherwise."""
    return name in ("atol", "solve.atol") and not is_on_gpu(value) and np.ndim(value) == 1


def _read_inputs(
    subject: Subject, inputs: Inputs, options: Mapping[str, Any]
) -> tuple[_native.Model, dict[str, Any]]:
    """The library reads tables and files, and finds the code that times, `let`s and elements need."""
    assert subject.model is not None
    named = named_values(inputs, options, subject)
    # A table must know what else is given, to judge its headings.
    is_table = not isinstance(inputs, Mapping | None)
    shown = {
        name: value
        for name, value in named.items()
        if is_table
        or "[" in name
        or isinstance(value, PathLike)
        or _may_be_for_each_state(name, value)
        or name.endswith((".lower", ".upper"))
    }
    kept = options.get("keep") or ()
    asks_more = any(options.get(key) is not None for key in ("times", "by", "column", "levels", "fit"))
    asks_more |= options.get("sampling") in _SAMPLINGS[1:]
    if not (is_table or shown or asks_more) and all(name in subject.results for name in kept):
        return subject.model, named
    command = Command(subject)
    command.add_tables(inputs, options)
    for name, value in shown.items():
        # Only its name matters here.
        command.add_values("set", name, 0 if is_on_gpu(value) else value)
    is_chosen = options.get("keep") is not None or options.get("out")
    command.add_results(
        {"times": options.get("times"), "keep": [*(options.get("out") or ()), *kept] if is_chosen else None}
    )
    command.add("sampling", options.get("sampling") or "random")
    add_fit(command, options)
    model, read = command.call(_native.Command.read_inputs)
    results = {name for name, *_ in model.results()} | {"t"}
    for name in kept:
        if name not in results and (is_table or name.partition("[")[0] in results):
            raise Error(
                f"`{name}` is no whole result, and a prepared run, or one on your own `out` or on the GPU's "
                "arrays, keeps no elements or columns"
            )
    # The caller's own arrays are still read in place.
    aliases = {each.alias: each.name for each in subject.inputs.values()}
    in_place = {
        name: value for name, value in named.items() if "[" not in name and not isinstance(value, PathLike)
    }
    # The library has not been told of every sample, so it is for the run to count the strata.
    arrays = {name: array for name, array in read.arrays({}).items() if name != _STRATA}
    return model, arrays | {aliases.get(name, name): value for name, value in in_place.items()}


def make_request(
    subject: Subject,
    inputs: Inputs,
    options: Mapping[str, Any],
    progress: ProgressLine,
    is_prepared: bool = False,
    wrt: list[str] | None = None,
) -> Request:
    """With `wrt`, it is for a gradient: `keep` names the results that it is of, and `out` has room for it."""
    taken = RequestArrays(_whole(options, "stream", bits=64), is_prepared)
    out = options.get("out")
    if not isinstance(out, Mapping | None):
        raise TypeError(f"`out` must be a dict of arrays or a path, not {type(out).__name__}")
    outputs = dict(out or {})
    model, named = _read_inputs(subject, inputs, options if wrt is None else {**options, "out": None})
    arrays = {name: taken.add_input(name, value, subject.takes_ints(name)) for name, value in named.items()}
    rooms = [(str(name), taken.add_output(name, value)) for name, value in outputs.items()]
    keep = options.get("keep")
    if wrt is not None:
        keep = [name for name in wrt if name not in outputs]
    elif _TIMES in arrays and (keep is not None or outputs):
        keep = [*(name for name in keep or () if name != "t"), "t.end"]
    native = _native.Request(
        inputs=list(arrays.items()),
        outputs=rooms,
        keep=keep,
        stream=taken.stream,
        progress=weakref.proxy(progress) if progress.is_wanted else None,
        **native_settings(options),
    )
    return Request(subject, model, native, arrays, outputs, taken.followed, options, progress)
