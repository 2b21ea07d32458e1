import functools
import operator
import warnings
import weakref
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, SupportsIndex, TypedDict

from numpy.lib.npyio import NpzFile

from kernelc import _native
from kernelc._arrays import Staged, as_input, as_output
from kernelc._errors import Error, ModelWarning
from kernelc._frames import read_frame, read_labelled
from kernelc._results import Results
from kernelc._variable import Variable

# In the order of the C API's numbers.
_DEVICES = ("auto", "cpu", "cuda")
_MODES = ("auto", "graph", "compacted", "reordered", "persistent")


class Frame(Protocol):
    """A table with a row for each sample, such as a pandas DataFrame."""

    @property
    def columns(self) -> Any: ...


Inputs = Mapping[str, Any] | Frame | None


class RunOptions(TypedDict, total=False):
    n: SupportsIndex | float | None
    seed: SupportsIndex
    first: SupportsIndex
    threads: SupportsIndex | None
    device: Literal["auto", "cpu", "cuda"]
    mode: Literal["auto", "graph", "compacted", "reordered", "persistent"]
    keep: str | Iterable[str] | None
    out: Mapping[str, Any] | None
    stream: int | None
    gpu_memory: int | None
    progress: Callable[[int, int], object] | None
    fixed_tables: bool


@dataclass(frozen=True)
class Request:
    native: _native.Request
    outputs: dict[str, Any]
    staged: list[Staged]
    progress: object
    """`native` refers to it weakly, since the garbage collector could not see a cycle through there."""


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


def _named_values(
    inputs: Inputs, variables: Mapping[str, Variable], results: Container[str]
) -> Mapping[str, Any]:
    if inputs is None:
        return {}
    if isinstance(inputs, Mapping):
        # The results of a run, from memory or from a .npz, start the next one.
        if isinstance(inputs, Results | NpzFile):
            given = {name: inputs[name] for name in inputs if name in variables or name not in results}
            if not given:
                raise Error(
                    f"none of these arrays is an input; they are {', '.join(inputs) or 'none'}, "
                    f"and the model has {', '.join(variables)}"
                )
            return given
        return read_labelled(inputs, variables)
    if not hasattr(inputs, "columns"):
        raise TypeError(f"the inputs must be a dict or a DataFrame, not {type(inputs).__name__}")
    table = read_frame(inputs, variables)
    for remark in table.remarks:
        warnings.warn(remark, ModelWarning, stacklevel=4)
    return table.inputs


def make_request(
    inputs: Inputs, options: RunOptions, variables: Mapping[str, Variable], results: Container[str]
) -> Request:
    known = RunOptions.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f"a run has no option `{name}`; it has {', '.join(known)}. Inputs go in a dict")
    stream = _whole(options, "stream", bits=64)
    keep = options.get("keep")
    out = options.get("out")
    if not isinstance(out, Mapping | None):
        raise TypeError(f"`out` must be a dict of arrays, not {type(out).__name__}")
    outputs = dict(out or {})
    tell = options.get("progress")
    if tell is not None and not callable(tell):
        raise TypeError("`progress` must be a function of the samples finished and their total")
    progress = None if tell is None else functools.partial(tell)
    staged: list[Staged] = []

    def takes_ints(name: str) -> bool:
        return any(name in (each.name, each.alias) and each.dtype.kind == "i" for each in variables.values())

    native = _native.Request(
        inputs=[
            (str(name), as_input(name, value, takes_ints(name), stream, staged))
            for name, value in _named_values(inputs, variables, results).items()
        ],
        outputs=[(str(name), as_output(name, value, stream)) for name, value in outputs.items()],
        keep=[keep] if isinstance(keep, str) else None if keep is None else list(map(str, keep)),
        samples=_whole(options, "n"),
        seed=_whole(options, "seed", bits=64) or 0,
        first=_whole(options, "first") or 0,
        threads=_whole(options, "threads", least=1, bits=31) or 0,
        device=_choice(options, "device", _DEVICES),
        mode=_choice(options, "mode", _MODES),
        gpu_memory=_whole(options, "gpu_memory", least=1) or 0,
        stream=stream or 0,
        progress=None if progress is None else weakref.proxy(progress),
        fixed_tables=bool(options.get("fixed_tables")),
    )
    return Request(native, outputs, staged, progress)
