"""What `vmap` does: one run of all the mapped elements' samples where that is right, and else a loop."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import jax
import jax.numpy as jnp

from kernelc._layer import Call, Shape

Bind = Callable[..., Sequence[jax.Array]]

# A loop over elements that are so large costs little, and needs no copies.
_MOST_COPIED_BYTES = 256 << 20


def _shape_for_one(call: Call, name: str) -> Shape | None:
    """That of one sample's own value of an input. None if it cannot have one."""
    variable, given = call.layer.variable(name), call.shapes[name]
    if variable is None:
        return ()
    if variable.is_array or (variable.length and not given):
        return None
    return given[-len(variable.shape) :] if variable.length else tuple(n or 0 for n in variable.shape)


def _has_sample_axis(call: Call, name: str, shape: Shape) -> bool:
    variable = call.layer.variable(name)
    return len(shape) > 0 if variable is None else not variable.is_array and len(shape) > len(variable.shape)


def _folded_shapes(call: Call, size: int, differing: Collection[str]) -> dict[str, Shape] | None:
    """For each input that needs a value for each sample of one run, the shape of that. None to loop."""
    lengths = {each.length for each in call.layer.model.inputs.values()}
    fixed = call.layer.options["set"]
    if any(name in lengths or _has_sample_axis(call, name, each.shape) for name, each in fixed.items()):
        return None
    folded, copied = {}, 0
    for name, given in call.shapes.items():
        if name in differing or _has_sample_axis(call, name, given):
            if (shape := _shape_for_one(call, name)) is None:
                return None
            folded[name] = shape
            copied += size * call.samples * math.prod(shape) * call.dtypes[name].itemsize
    # Draws depend on the sample's row, and each element must see the same ones.
    return None if (call.samples > 1 and copied > _MOST_COPIED_BYTES) or call.may_draw else folded


class Batch:
    """The operands of a mapped run or gradient: the call's inputs, and then any cotangents."""

    def __init__(self, call: Call, operands: Sequence[jax.Array], axes: Sequence[int | None]) -> None:
        self._call = call
        self._is_mapped = [axis is not None for axis in axes]
        self._operands = [
            a if i is None else jnp.moveaxis(a, i, 0) for a, i in zip(operands, axes, strict=True)
        ]
        self._size = len(self._operands[self._is_mapped.index(True)])

    def apply(self, bind: Bind, wrt: Sequence[str] = ()) -> Sequence[jax.Array]:
        """Gives the results, or else the gradients by `wrt`, with the mapped axis first."""
        call = self._call
        mapped = [name for name, is_mapped in zip(call.shapes, self._is_mapped, strict=False) if is_mapped]
        # Each element has its own gradient, even by an input that all share.
        folded = _folded_shapes(call, self._size, {*mapped, *wrt})
        if folded is None:
            return self._loop(bind)
        outputs = self._as_one_run(bind, folded)
        by_element = [each.reshape(self._size, call.samples, *each.shape[1:]) for each in outputs]
        if not wrt:
            return by_element
        # What was spread over the samples, or over the elements of a vector, gets their sum.
        return [
            each.sum(range(1, each.ndim - len(call.shapes[name])))
            for name, each in zip(wrt, by_element, strict=True)
        ]

    def _loop(self, bind: Bind) -> list[jax.Array]:
        def for_one(elements: Mapping[int, jax.Array]) -> Sequence[jax.Array]:
            return bind(*(elements.get(i, whole) for i, whole in enumerate(self._operands)), call=self._call)

        mapped = {i: each for i, each in enumerate(self._operands) if self._is_mapped[i]}
        return list(jax.lax.map(for_one, mapped))

    def _as_one_run(self, bind: Bind, folded: Mapping[str, Shape]) -> Sequence[jax.Array]:
        call = self._call
        inputs = {
            name: self._fold(i, folded[name]) if name in folded else self._operands[i]
            for i, name in enumerate(call.shapes)
        }
        cotangents = [
            self._fold(i, self._operands[i].shape[1 + self._is_mapped[i] :])
            for i in range(len(inputs), len(self._operands))
        ]
        signature = tuple((name, array.shape) for name, array in inputs.items())
        return bind(*inputs.values(), *cotangents, call=call.layer.call(signature, self._size * call.samples))

    def _fold(self, position: int, shape: Shape) -> jax.Array:
        """An operand with a row of that shape for each sample of each element."""
        array = self._operands[position]
        whole = (self._size, self._call.samples, *shape)
        if self._is_mapped[position]:
            array = jnp.expand_dims(array, range(1, 1 + len(whole) - array.ndim))
        return jnp.broadcast_to(array, whole).reshape(whole[0] * whole[1], *shape)
