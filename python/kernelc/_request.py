"""A run that the runtime makes alone, on the caller's own arrays. A study goes by `_study` instead."""

import operator
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from kernelc import _native
from kernelc._arrays import Staged, as_input, as_output
from kernelc._command import Command, Subject, named_values
from kernelc._errors import Error
from kernelc._options import Inputs, as_names
from kernelc._progress import ProgressLine

# In the order of the C API's numbers.
_DEVICES = ("auto", "cpu", "cuda")
_MODES = ("auto", "graph", "compacted", "reordered", "persistent")
_TIMES = "solve.times"
_MOST_BYTES_COPIED = 64 << 20


@dataclass
class Request:
    subject: Subject
    model: _native.Model
    """The subject's, or a variant of it."""
    native: _native.Request
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    staged: list[Staged]
    options: Mapping[str, Any]
    progress: ProgressLine
    """`native` refers to it weakly, since the garbage collector could not see a cycle through there."""

    @property
    def times(self) -> Any:
        return self.inputs.get(_TIMES)

    def overwrites_inputs(self) -> bool:
        inputs = [array for array in self.inputs.values() if isinstance(array, np.ndarray)]
        outputs = [array for array in self.outputs.values() if isinstance(array, np.ndarray)]
        return any(np.may_share_memory(read, written) for read in inputs for written in outputs)

    def copy_inputs(self) -> None:
        """So that a failure can be explained after the caller has changed them."""
        if not self.overwrites_inputs():
            self.inputs = {
                name: array.copy()
                if isinstance(array, np.ndarray) and array.nbytes <= _MOST_BYTES_COPIED
                else array
                for name, array in self.inputs.items()
            }

    def review(self, run: _native.Results) -> _native.Outcome:
        command = Command(self.subject)
        for name, array in self.inputs.items():
            if not isinstance(array, np.ndarray):
                raise Error(f"`{name}` was on the GPU, but plots and replays take arrays on the host")
            command.add_values("times" if name == _TIMES else "set", name, array)
        command.add("n", run.report()["samples"])
        for key in ("seed", "first"):
            command.add(key, _whole(self.options, key, bits=64) or 0)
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


def _read_inputs(
    subject: Subject, inputs: Inputs, options: Mapping[str, Any]
) -> tuple[_native.Model, dict[str, Any]]:
    """The library reads tables and text, and finds the code that times, `let`s and elements need."""
    assert subject.model is not None
    named = named_values(inputs, options, subject)
    read_once = {name: value for name, value in named.items() if "[" in name or isinstance(value, PathLike)}
    kept = options.get("keep") or ()
    if (
        isinstance(inputs, Mapping | None)
        and not read_once
        and all(options.get(key) is None for key in ("times", "column", "levels"))
        and all(name in subject.results for name in kept)
    ):
        return subject.model, named
    command = Command(subject)
    command.add_tables(inputs, options)
    # A table must know what else is given, to judge its headings.
    for name, value in (read_once if isinstance(inputs, Mapping | None) else named).items():
        command.add_values("set", name, value)
        named = {other: rest for other, rest in named.items() if other != name}
    wanted = [*(options.get("out") or ()), *kept]
    is_chosen = options.get("keep") is not None or options.get("out")
    command.add_results({"times": options.get("times"), "keep": wanted if is_chosen else None})
    model, read = command.call(_native.Command.read_inputs)
    return model, named | read.arrays({})


def make_request(
    subject: Subject, inputs: Inputs, options: Mapping[str, Any], progress: ProgressLine
) -> Request:
    stream = _whole(options, "stream", bits=64)
    out = options.get("out")
    if not isinstance(out, Mapping | None):
        raise TypeError(f"`out` must be a dict of arrays or a path, not {type(out).__name__}")
    outputs = dict(out or {})
    staged: list[Staged] = []
    model, named = _read_inputs(subject, inputs, options)
    arrays = {
        name: as_input(name, value, subject.takes_ints(name), stream, staged) for name, value in named.items()
    }
    keep = options.get("keep")
    if keep is not None and _TIMES in arrays:
        keep = [*(name for name in keep if name != "t"), "t.end"]
    native = _native.Request(
        inputs=list(arrays.items()),
        outputs=[(str(name), as_output(name, value, stream)) for name, value in outputs.items()],
        keep=keep,
        samples=_whole(options, "n"),
        seed=_whole(options, "seed", bits=64) or 0,
        first=_whole(options, "first") or 0,
        threads=_whole(options, "threads", least=1, bits=31) or 0,
        device=_choice(options, "device", _DEVICES),
        mode=_choice(options, "mode", _MODES),
        gpu_memory=_whole(options, "gpu_memory", least=1) or 0,
        stream=stream or 0,
        progress=weakref.proxy(progress) if progress.is_wanted else None,
        fixed_tables=bool(options.get("fixed_tables")),
    )
    return Request(subject, model, native, arrays, outputs, staged, options, progress)
