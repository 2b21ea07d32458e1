"""A model as a function that JAX can compile, map and differentiate."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

try:
    import jax
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"kernelc.jax needs JAX, which the extra `kernelc[jax]` installs: {error}", name=error.name
    ) from error

import jax.numpy as jnp

from kernelc._jax_primitives import remember_programs, run
from kernelc._layer import Layer, names_in
from kernelc._model import Model
from kernelc._options import WrapOptions

__all__ = ["wrap"]


def _as_operand(layer: Layer, name: str, value: Any) -> jax.Array:
    """A gradient has its input's declared type, so JAX converts the input, and the gradient back."""
    array = jnp.asarray(value)
    declared = layer.dtype_for(name, jnp.iscomplexobj(array))
    if declared is None or declared.kind not in "fc" or not jnp.issubdtype(array.dtype, jnp.inexact):
        return array
    return array.astype(jax.dtypes.canonicalize_dtype(declared))


def wrap(
    model: Model, keep: str | Iterable[str] | None = None, **options: Unpack[WrapOptions]
) -> Callable[[Mapping[str, Any]], dict[str, jax.Array]]:
    """Gives a function from a dict of inputs to a dict of results, for `jit`, `vmap` and `grad`.

    The real results of a failed sample are NaN.

    keep: the results wanted; by default those of `Model.run`.
    set: inputs that are the same in each call. They keep their precision, and have no gradient.
    The other options are those of `Model.run`.
    """
    layer = Layer(model, keep, options)

    def function(inputs: Mapping[str, Any]) -> dict[str, jax.Array]:
        operands = {name: _as_operand(layer, name, inputs[name]) for name in names_in(inputs)}
        call = layer.call(tuple((name, array.shape) for name, array in operands.items()))
        results = dict(zip(call.results, run(call, list(operands.values())), strict=True))
        return {name: results[name] if name in results else jnp.asarray(call.times) for name in call.keep}

    function.__name__ = function.__qualname__ = model.name
    remember_programs(layer, function)
    return function
