import os
import warnings
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from kernelc import _native
from kernelc._errors import Error, ModelWarning
from kernelc._request import Inputs, Request, RunOptions, make_request
from kernelc._results import Results, warn_of_trouble
from kernelc._variable import Variable


class PreparedRun:
    """A run that is checked and has its memory, for one thread at a time. See `Model.prepare`."""

    def __init__(self, native: _native.PreparedRun, request: Request) -> None:
        self._native = native
        self._request = request
        self._native_results = native.results()
        self._arrays = request.outputs | self._native_results.arrays(request.outputs)
        self._results = Results(self._arrays, self._native_results)

    def run(self) -> Results:
        """Gives the same arrays each time, overwritten."""
        for staged in self._request.staged:
            staged.refresh()
        if self._native.run():
            warn_of_trouble(self._native_results)
        # The caller may have replaced some.
        self._results.update(self._arrays)
        return self._results


def _variables(listed: list["_native.Variable"]) -> Mapping[str, Variable]:
    return MappingProxyType(
        {
            name: Variable(name, alias, np.dtype(dtype), tuple(n if n >= 0 else None for n in shape), *flags)
            for name, alias, dtype, shape, *flags in listed
        }
    )


class Model:
    """A model or kernel that is ready to run, from any number of threads. `load` and `compile` make one."""

    def __init__(self, native: _native.Model, options: "LoadOptions") -> None:
        self._native = native
        self._options = options
        self.name = native.name
        self.precision = native.precision
        self.inputs = _variables(native.inputs())
        self.results = _variables(native.results())
        """All that a run can keep."""

    def run(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> Results:
        """Runs every sample, and gives the results as NumPy arrays.

        An input of its declared shape is shared by the samples, and one with a leading axis has a value for
        each. In a DataFrame a row is a sample, and columns are named as `k` or `r[0]`.

        n: the number of samples; by default as many as the arrays have, or 1.
        seed, first: row i draws as sample `first + i` of that seed.
        threads, device, mode, gpu_memory: where and how to run.
        keep: the results wanted, beside `status`. Any param may be named.
        out: arrays to write results into, by name. Then only these, `keep` and `status` are given.
        stream: the handle of the CUDA stream that arrays on the GPU are ready on.
        progress: called now and then with the samples finished and their total. What it raises ends the run.
        """
        request = make_request(inputs, options, self.inputs, self.results)
        run = self._native.run(request.native)
        warn_of_trouble(run)
        return Results(request.outputs | run.arrays(request.outputs), run)

    def prepare(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> PreparedRun:
        """Takes what `run` takes, for many runs at little cost each.

        Each run reads the values that the given arrays have then. Numbers, lists and pandas objects are
        read once.

        fixed_tables: a promise that no array changes which `interp`, `pchip` or `spline` reads, so the runs
            need not look.
        """
        request = make_request(inputs, options, self.inputs, self.results)
        return PreparedRun(self._native.prepare(request.native), request)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self._native.save(), self._options)

    def __repr__(self) -> str:
        return f"<kernelc.Model {self.name} ({self.precision}): {', '.join(self.inputs)}>"


class LoadOptions(TypedDict, total=False):
    name: str | None
    precision: Literal["f64", "f32"] | None
    isa: Literal["avx512", "avx2", "sse2", "neon"] | None
    cache: bool | str | os.PathLike[str]


def _native_options(options: LoadOptions) -> _native.Options:
    for name in options.keys() - LoadOptions.__annotations__.keys():
        raise TypeError(f"there is no option `{name}`; there are {', '.join(LoadOptions.__annotations__)}")
    precision = options.get("precision")
    if precision not in (None, "f64", "f32"):
        raise Error(f"`precision` must be f64 or f32, not {precision!r}")
    cache = options.get("cache", True)
    folder = (None if cache else "") if isinstance(cache, int) else cache
    return _native.Options(options.get("name") or "", precision or "", options.get("isa") or "", folder)


def _with_warnings(native: _native.Model, options: LoadOptions) -> Model:
    if native.warnings:
        warnings.warn(native.warnings.rstrip(), ModelWarning, stacklevel=3)
    return Model(native, options)


def load(path: str | os.PathLike[str], **options: Unpack[LoadOptions]) -> Model:
    """From a .dsl file, through the cache, or from a module that `kernelc build` made.

    name: which model or kernel, where the file has several.
    precision: the width of a real; by default f64, or a module's own.
    isa: by default $KERNELC_ISA, or the widest here.
    cache: a folder in place of the usual one, or False for none.
    """
    return _with_warnings(_native.load(path, _native_options(options)), options)


def compile(text: str, **options: Unpack[LoadOptions]) -> Model:
    """As `load`, but from source. Its imports start from the current folder."""
    if not isinstance(text, str) or (text.endswith(".dsl") and os.path.isfile(text)):
        raise TypeError("`compile` takes the text of a model; for a file, call `load`")
    return _with_warnings(_native.compile(text, _native_options(options)), options)


def restore(saved: bytes, options: LoadOptions | None = None) -> Model:
    """Stored pickles call this by its module and name, so both must stay."""
    return Model(_native.restore(saved, _native_options(options or {})), options or {})
