"""A model as a layer of JAX or PyTorch, which must know the shapes of its results before it runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernelc import _native
from kernelc._command import by_name, with_rows_end_to_end
from kernelc._errors import Error, FailedSamplesWarning, warn
from kernelc._gpu_arrays import is_on_gpu
from kernelc._model import Model
from kernelc._numbers import as_numbers
from kernelc._options import WrapOptions, as_names, refuse_unknown
from kernelc._progress import ProgressLine
from kernelc._report import Status
from kernelc._request import make_request, native_settings
from kernelc._variable import Variable

Shape = tuple[int, ...]
Signature = tuple[tuple[str, Shape], ...]
"""The name and shape of each input of a call."""

NO_FORWARD_MODE = (
    "a wrapped kernelc model has no forward mode, and first derivatives only; take those in reverse mode, "
    "as `grad`, `vjp` and `jacrev` do"
)
NO_SECOND_DERIVATIVES = (
    "a wrapped kernelc model has first derivatives only, so its gradient cannot be differentiated"
)
_MOST_CALLS = 256


class Layout(NamedTuple):
    shape: Shape
    dtype: np.dtype[Any]


def warn_of_failures(counts: Mapping[int, int]) -> None:
    """Takes the number of samples for each status."""
    failed = {Status(code).name: n for code, n in sorted(counts.items()) if code >= Status.max_steps}
    ways = ", ".join(f"{n} {name}" for name, n in failed.items())
    warn(
        f"{sum(failed.values())} of {sum(counts.values())} samples failed ({ways}), so their results are "
        "NaN; keep `status` to see which",
        FailedSamplesWarning,
    )


def warn_of_nan_gradient() -> None:
    """For when the cotangents have no NaN, so that the run's own warning may not have been given."""
    warn(
        "the gradient has NaN, since a sample has failed or has no derivative; `model.vjp` with "
        '`keep="status"` shows which',
        FailedSamplesWarning,
    )


def _copy_of(name: str, value: Any, takes_ints: bool) -> NDArray[Any]:
    if is_on_gpu(value):
        raise Error(f"`{name}` is on the GPU, but `set` takes values on the host; give it to the function")
    return np.array(as_numbers(name, value, takes_ints), order="C")


class Layer:
    """A model with the options of `wrap`."""

    def __init__(self, model: Model, keep: str | Iterable[str] | None, options: Mapping[str, Any]) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"`wrap` takes a model from `load` or `compile`, not {type(model).__name__}")
        refuse_unknown(options, WrapOptions.__annotations__)
        self.model = model
        self.keep = None if keep is None else list(dict.fromkeys(as_names(keep)))
        native_settings(options)  # Refuses a bad option now.
        joined = by_name(with_rows_end_to_end(model._subject, None, options)[1], "set")
        fixed = {name: _copy_of(name, each, model._subject.takes_ints(name)) for name, each in joined.items()}
        self.options = {**options, "keep": self.keep, "set": fixed}
        if not isinstance(times := options.get("times"), str | None):
            self.options["times"] = _copy_of("times", times, takes_ints=False)
        self._by_alias = {each.alias: each for each in model.inputs.values() if each.alias}
        self._calls: dict[tuple[Signature, int | None], Call] = {}

    def variable(self, name: str) -> Variable | None:
        """The input of that name or alias. An element, such as `r[0]`, has none."""
        return self.model.inputs.get(name) or self._by_alias.get(name)

    def dtype_for(self, name: str, is_complex: bool) -> np.dtype[Any] | None:
        """The declared type of an input that is given such values. None if the library has to judge."""
        variable = self.variable(name.partition("[")[0])
        if variable is not None and is_complex and variable.dtype.kind != "c":
            raise Error(f"`{name}` is given complex values, but is not declared as complex")
        return None if variable is None else variable.dtype

    def call(self, signature: Signature, samples: int | None = None) -> "Call":
        if (known := self._calls.get((signature, samples))) is not None:
            return known
        if len(self._calls) >= _MOST_CALLS:
            self._calls.clear()
        return self._calls.setdefault((signature, samples), Call(self, signature, samples))


def names_in(inputs: Any) -> list[str]:
    """In an order that does not depend on the dict's."""
    if not isinstance(inputs, Mapping):
        raise TypeError(f"the inputs must be a dict of arrays, not {type(inputs).__name__}")
    return sorted(inputs)


class Call:
    """A layer for inputs of some names and shapes, which the library has checked."""

    def __init__(self, layer: Layer, signature: Signature, samples: int | None) -> None:
        self.layer = layer
        self.shapes = dict(signature)
        options = layer.options if samples is None else layer.options | {"n": samples}
        self.settings = native_settings(options)
        self.dtypes = {name: layer.dtype_for(name, False) or np.dtype(float) for name in self.shapes}
        self._refuse_unclear_inputs()

        # The library finds the code that the times and the kept names need, as for any run.
        zeros = self._zeros()
        found = make_request(layer.model._subject, zeros, options, ProgressLine(False))
        self.model = found.model
        self.times = found.times
        given = {self._full_name(name) for name in zeros}
        self.fixed = {
            name: np.asarray(array, order="C")
            for name, array in found.inputs.items()
            if self._full_name(name) not in given
        }
        """The inputs that are the same in each call."""

        keep = layer.keep
        if keep is not None and self.times is not None:
            keep = [name for name in keep if name != "t"]
        outline = self.model.outline(self.request(zeros, keep=keep))
        self.results = {name: Layout(tuple(shape), np.dtype(dtype)) for name, dtype, shape in outline}
        """What a run writes, which always includes `status`."""
        self.samples = self.results["status"].shape[0]
        self.keep = [*self.results, *["t"] * (self.times is not None)] if layer.keep is None else layer.keep
        self._length_of = {name: length for name, *_, length in self.model.results() if name in self.results}
        for name, length in self._length_of.items():
            if length in self.shapes:
                raise Error(f"`{length}` decides the shape of `{name}`, so give it to `wrap`, in `set`")

    def __repr__(self) -> str:
        return self.layer.model.name

    def _full_name(self, name: str) -> str:
        variable = self.layer.variable(name)
        return name.replace(" ", "") if variable is None else variable.name

    def _refuse_unclear_inputs(self) -> None:
        fixed = {self._full_name(name) for name in self.layer.options["set"]}
        for name, shape in self.shapes.items():
            if self._full_name(name) in fixed:
                raise Error(f"`{name}` is given to the function, but `wrap` has it in `set` already")
            variable = self.layer.variable(name)
            if variable is not None and variable.length in self.shapes and len(shape) == len(variable.shape):
                raise Error(
                    f"`{name}` has no sample axis; pad its rows to one length, or give `{variable.length}` "
                    "to `wrap`, in `set`"
                )

    def _zeros(self) -> dict[str, Any]:
        """Large ones take no memory, since nothing writes to them."""
        return {name: np.zeros(shape, self.dtypes[name]) for name, shape in self.shapes.items()}

    def request(
        self,
        inputs: Mapping[str, object],
        outputs: Mapping[str, object] | None = None,
        keep: list[str] | None = None,
        stream: int = 0,
    ) -> _native.Request:
        return _native.Request(
            inputs=[*self.fixed.items(), *inputs.items()],
            outputs=list((outputs or {}).items()),
            keep=keep,
            stream=stream,
            progress=None,
            **self.settings,
        )

    def __call__(
        self, inputs: Mapping[str, object], outputs: Mapping[str, object], stream: int
    ) -> _native.Results:
        """Runs it. Being callable also makes JAX's caches hold it weakly, so that its model can be freed."""
        return self.model.run(self.request(inputs, outputs, stream=stream))

    def compile_gradient(self, wrt: Sequence[str], of: Sequence[str]) -> None:
        self.model.compile_vjp(self.request({}, keep=list(wrt)), list(of))

    @cached_property
    def may_draw(self) -> bool:
        return self.model.may_draw(self.request(self._zeros()))

    @cached_property
    def kept_on_failure(self) -> list[str]:
        """The real results in which a failed sample may tell how far it came. A kernel's are NaN already."""
        is_kernel = "solve.t0" not in self.layer.model.inputs
        return [] if is_kernel else [name for name, each in self.results.items() if each.dtype.kind in "fc"]

    def sample_of_each_row(self, result: str) -> NDArray[np.intp] | None:
        """For a result that has the rows of all samples end to end."""
        lengths = self.fixed.get(self._length_of[result])
        return None if lengths is None else np.repeat(np.arange(self.samples), lengths.astype(np.intp))
