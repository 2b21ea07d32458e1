"""Turns a run or a gradient into XLA's call of the native handler."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir

from kernelc import _native
from kernelc._layer import Call, Layout
from kernelc._report import Status

_TARGET = "kernelc"

for _platform in ("cpu", "CUDA"):
    _handler = _native.xla_handler(_platform == "CUDA")
    jax.ffi.register_ffi_target(_TARGET, {"instantiate": _handler, "execute": _handler}, _platform)


def _key_for(call: Call, of: Sequence[str], outputs: Sequence[str]) -> str:
    """A hash of all that the handler will do. Compiled programs hold it, in JAX's cache on disk too."""
    model = call.layer.model
    saved = model._native.save()
    fixed = [(name, array.dtype.str, array.shape) for name, array in call.fixed.items()]
    about = (_native.build_id(), len(saved), model._options, call.layer.keep, call.settings)
    digest = hashlib.sha256(repr((about, fixed, call.shapes, of, outputs)).encode())
    digest.update(saved)
    for array in call.fixed.values():
        digest.update(array.data)
    return digest.hexdigest()


def _widened(array: jax.Array, declared: np.dtype[Any]) -> jax.Array:
    """The library would convert on the host. It is left only those whose values may not fit."""
    fits = declared.kind in "fc" or np.can_cast(array.dtype, declared)
    return array.astype(declared) if fits else array


def _narrowed(array: jax.Array, dtype: np.dtype[Any]) -> jax.Array:
    if dtype.kind == "i" and dtype != array.dtype:
        array = jnp.clip(array, np.iinfo(dtype).min, np.iinfo(dtype).max)
    return array.astype(dtype)


def _handler_for(
    context: Any, call: Call, of: Sequence[str], outputs: dict[str, Layout]
) -> Callable[..., Sequence[jax.Array]]:
    key = _key_for(call, of, list(outputs))
    # From here until the program is compiled, which then holds it itself.
    context.module_context.add_keepalive(
        _native.xla_call(key, call.model, call.request({}), list(call.shapes), list(of), list(outputs))
    )
    declared = [*call.dtypes.values(), *(call.results[name].dtype for name in of)]
    handler = jax.ffi.ffi_call(_TARGET, [jax.ShapeDtypeStruct(*each) for each in outputs.values()])
    return lambda *operands: handler(*map(_widened, operands, declared), key=key)


def _in_64_bits(context: Any, function: Callable[..., Sequence[jax.Array]], operands: Sequence[Any]) -> Any:
    """XLA has the model's types even where JAX has only 32 bits."""

    def narrowed(*arrays: jax.Array) -> list[jax.Array]:
        return [_narrowed(a, b.dtype) for a, b in zip(function(*arrays), context.avals_out, strict=True)]

    with jax.enable_x64(True):
        return mlir.lower_fun(narrowed, multiple_results=True)(context, *operands)


def lower_run(context: Any, *operands: Any, call: Call) -> Any:
    handler = _handler_for(context, call, (), call.results)

    def with_failures_as_nan(*inputs: jax.Array) -> list[jax.Array]:
        results = dict(zip(call.results, handler(*inputs), strict=True))
        has_failed = results["status"] >= int(Status.max_steps)
        for name in call.kept_on_failure:
            samples = call.sample_of_each_row(name)
            rows = has_failed if samples is None else has_failed[samples]
            results[name] = jnp.where(
                jnp.expand_dims(rows, range(1, results[name].ndim)), jnp.nan, results[name]
            )
        return list(results.values())

    return _in_64_bits(context, with_failures_as_nan, operands)


def lower_gradient(context: Any, *operands: Any, call: Call, wrt: Sequence[str], of: Sequence[str]) -> Any:
    gradients = {name: Layout(call.shapes[name], call.dtypes[name]) for name in wrt}
    return _in_64_bits(context, _handler_for(context, call, of, gradients), operands)
