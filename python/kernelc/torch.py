"""A model as a function that PyTorch can differentiate."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"kernelc.torch needs PyTorch, which the extra `kernelc[torch]` installs: {error}", name=error.name
    ) from error

import numpy as np

from kernelc._arrays import as_input
from kernelc._layer import Layer, names_in
from kernelc._model import Model
from kernelc._options import WrapOptions
from kernelc._torch_functions import Run, dtype_in_torch

__all__ = ["wrap"]

_NARROWER = {torch.float64: torch.float32, torch.complex128: torch.complex64}


def _is_real(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _as_operand(layer: Layer, name: str, value: Any) -> torch.Tensor:
    """PyTorch converts it where it lies, and its gradient back."""
    if not isinstance(value, torch.Tensor):
        # PyTorch alone would round a number to 32 bits.
        array = as_input(name, value, layer.model._subject.takes_ints(name))
        value = torch.from_numpy(np.require(array, requirements=["C", "W"]))
    declared = layer.dtype_for(name, value.is_complex())
    if declared is None or declared.kind == "b" or (declared.kind == "i" and _is_real(value)):
        return value
    return value.to(dtype_in_torch(declared))


def _is_narrow(values: Iterable[Any]) -> bool:
    dtypes = {each.dtype for each in values if isinstance(each, torch.Tensor) and _is_real(each)}
    return bool(dtypes) and dtypes.isdisjoint(_NARROWER)


def wrap(
    model: Model, keep: str | Iterable[str] | None = None, **options: Unpack[WrapOptions]
) -> Callable[[Mapping[str, Any]], dict[str, torch.Tensor]]:
    """Gives a function from a dict of inputs to a dict of results, which autograd can differentiate.

    The real results of a failed sample are NaN. Results are rounded to 32 bits if no real tensor has more.

    keep: the results wanted; by default those of `Model.run`.
    set: inputs that are the same in each call. They have no gradient.
    The other options are those of `Model.run`.
    """
    layer = Layer(model, keep, options)

    def function(inputs: Mapping[str, Any]) -> dict[str, torch.Tensor]:
        operands = {name: _as_operand(layer, name, inputs[name]) for name in names_in(inputs)}
        call = layer.call(tuple((name, tuple(tensor.shape)) for name, tensor in operands.items()))
        results = dict(zip(call.results, Run.apply(call, *operands.values()), strict=True))
        if call.times is not None:
            results["t"] = torch.tensor(call.times, device=results["status"].device)
        narrower = _NARROWER if _is_narrow(inputs.values()) else {}
        return {name: results[name].to(narrower.get(results[name].dtype)) for name in call.keep}

    function.__name__ = function.__qualname__ = model.name
    # `torch.compile` cannot trace the native call, and must go around it.
    untraced: Callable[[Mapping[str, Any]], dict[str, torch.Tensor]] = torch.compiler.disable(function)
    return untraced
