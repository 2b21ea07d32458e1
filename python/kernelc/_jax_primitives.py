"""The operations that JAX sees: a run, the tangents of its results, and a gradient.

Tangents are never worked out. Reverse mode transposes them into a gradient, and any other use is refused.
"""

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, NoReturn

import jax
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from kernelc._errors import Error
from kernelc._jax_batching import Batch
from kernelc._jax_lowering import lower_gradient, lower_run
from kernelc._layer import (
    NO_FORWARD_MODE,
    NO_SECOND_DERIVATIVES,
    Call,
    Layer,
    Layout,
    warn_of_failures,
    warn_of_nan_gradient,
)
from kernelc._report import Status

Names = tuple[str, ...]

_run = Primitive("kernelc_run")
_tangents = Primitive("kernelc_tangents")
_gradient = Primitive("kernelc_gradient")

_remembered_programs: dict[Layer, Callable[..., Any]] = {}


def _varying_axes(array: jax.Array) -> frozenset[Any]:
    """Those of a `shard_map`, along which the devices have different values."""
    kind = jax.typeof(array)
    return frozenset(kind.manual_axis_type.varying if hasattr(kind, "manual_axis_type") else kind.vma)


def run(call: Call, inputs: Sequence[jax.Array]) -> Sequence[jax.Array]:
    """Gives each of `call.results`."""
    # This makes JAX sum the devices' gradients by an input that they share.
    if axes := frozenset().union(*map(_varying_axes, inputs)):
        inputs = [jax.lax.pcast(each, tuple(axes - _varying_axes(each)), to="varying") for each in inputs]
    results: Sequence[jax.Array] = _run.bind(*inputs, call=call)
    return results


def remember_programs(layer: Layer, owner: object) -> None:
    """Keeps what calls outside `jit` compile while `owner` lives. A program keeps its layer alive."""
    _remembered_programs[layer] = lru_cache(maxsize=256)(_program)
    weakref.finalize(owner, _remembered_programs.pop, layer)


def _abstract(operands: Sequence[Any], layouts: Iterable[Layout]) -> list[Any]:
    """Outputs vary among devices as the operands do."""
    like = operands[0] if operands else jax.typeof(0)
    whole = like.sharding.update(spec=jax.P())
    return [
        like.update(shape=shape, dtype=jax.dtypes.canonicalize_dtype(dtype), weak_type=False, sharding=whole)
        for shape, dtype in layouts
    ]


def _real_results(call: Call) -> list[str]:
    return [name for name, each in call.results.items() if each.dtype.kind in "fc"]


def _program(primitive: Primitive, call: Call, **names: Names) -> Any:
    return jax.jit(partial(primitive.bind, call=call, **names))


def _eagerly(primitive: Primitive, *operands: jax.Array, call: Call, **names: Names) -> Any:
    program = (_remembered_programs.get(call.layer) or _program)(primitive, call, **names)
    # With any of these, `jit` would come back here.
    with jax.disable_jit(False), jax.debug_nans(False), jax.debug_infs(False):
        return program(*operands)


def _run_eagerly(*inputs: jax.Array, call: Call) -> Any:
    results = _eagerly(_run, *inputs, call=call)
    statuses = np.asarray(results[list(call.results).index("status")])
    if statuses.max(initial=0) >= Status.max_steps:
        warn_of_failures(Counter(statuses.tolist()))
    return results


def _gradient_eagerly(*operands: jax.Array, call: Call, **names: Names) -> Any:
    def have_nan(arrays: Sequence[jax.Array]) -> bool:
        return any(jax.numpy.isnan(each).any() for each in arrays)

    gradients = _eagerly(_gradient, *operands, call=call, **names)
    if have_nan(gradients) and not have_nan(operands[len(call.shapes) :]):
        warn_of_nan_gradient()
    return gradients


def _run_with_tangents(inputs: Sequence[Any], tangents: Sequence[Any], *, call: Call) -> Any:
    results = run(call, inputs)
    perturbed = {
        name: each
        for name, each in zip(call.shapes, tangents, strict=True)
        if not isinstance(each, ad.Zero) and each.dtype != jax.dtypes.float0
    }
    reals = _real_results(call) if perturbed else []
    changes = _tangents.bind(*inputs, *perturbed.values(), call=call, wrt=tuple(perturbed)) if reals else []
    changed = dict(zip(reals, changes, strict=True))
    return results, [
        changed[name] if name in changed else ad.Zero(jax.typeof(each).to_tangent_aval())
        for name, each in zip(call.results, results, strict=True)
    ]


def _transpose(cotangents: Sequence[Any], *operands: Any, call: Call, wrt: Names) -> list[Any]:
    inputs, tangents = operands[: len(call.shapes)], operands[len(call.shapes) :]
    given = {n: c for n, c in zip(_real_results(call), cotangents, strict=True) if not isinstance(c, ad.Zero)}
    # A loop may fill in zeros for a tangent, and wants no gradient for those.
    wanted = tuple(name for name, each in zip(wrt, tangents, strict=True) if ad.is_undefined_primal(each))
    gradients = {}
    if given and wanted:
        found = _gradient.bind(*inputs, *given.values(), call=call, wrt=wanted, of=tuple(given))
        gradients = dict(zip(wanted, found, strict=True))
    return [None] * len(inputs) + [gradients.get(name) for name in wrt]


def _abstract_tangents(*operands: Any, call: Call, wrt: Names) -> list[Any]:
    return _abstract(operands, (call.results[name] for name in _real_results(call)))


def _abstract_gradients(*operands: Any, call: Call, wrt: Names, of: Names) -> list[Any]:
    call.compile_gradient(wrt, of)
    inputs = dict(zip(call.shapes, operands, strict=False))
    return [inputs[name].update(weak_type=False) for name in wrt]


def _mapped(primitive: Primitive, operands: Any, axes: Any, *, call: Call, **names: Names) -> Any:
    outputs = Batch(call, operands, axes).apply(partial(primitive.bind, **names), names.get("wrt", ()))
    return outputs, [0] * len(outputs)


def _refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Error(message)

    return refuse


_run.multiple_results = _tangents.multiple_results = _gradient.multiple_results = True

_run.def_impl(_run_eagerly)
_run.def_abstract_eval(lambda *inputs, call: _abstract(inputs, call.results.values()))
ad.primitive_jvps[_run] = _run_with_tangents
batching.primitive_batchers[_run] = partial(_mapped, _run)

_tangents.def_impl(_refusal(NO_FORWARD_MODE))
_tangents.def_abstract_eval(_abstract_tangents)
ad.primitive_jvps[_tangents] = _refusal(NO_SECOND_DERIVATIVES)
ad.primitive_transposes[_tangents] = _transpose
batching.primitive_batchers[_tangents] = _refusal(NO_FORWARD_MODE)
mlir.register_lowering(_tangents, _refusal(NO_FORWARD_MODE))

_gradient.def_impl(_gradient_eagerly)
_gradient.def_abstract_eval(_abstract_gradients)
ad.primitive_jvps[_gradient] = _refusal(NO_SECOND_DERIVATIVES)
batching.primitive_batchers[_gradient] = partial(_mapped, _gradient)

for _platform in ("cpu", "cuda"):
    mlir.register_lowering(_run, lower_run, _platform)
    mlir.register_lowering(_gradient, lower_gradient, _platform)
