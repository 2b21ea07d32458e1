"""The operations that PyTorch's autograd sees: a run, and a gradient."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
import torch

from kernelc._errors import Error, warn
from kernelc._gpu_arrays import GpuArray
from kernelc._layer import (
    NO_FORWARD_MODE,
    NO_SECOND_DERIVATIVES,
    Call,
    warn_of_failures,
    warn_of_nan_gradient,
)
from kernelc._report import Status

Tensors = tuple[torch.Tensor, ...]


def dtype_in_torch(dtype: np.dtype[Any]) -> torch.dtype:
    return getattr(torch, dtype.name)


class _Views:
    """Shows tensors to the library, and keeps any copies that this takes."""

    def __init__(self, tensors: Iterable[torch.Tensor]) -> None:
        self.device = next((each.device for each in tensors if not each.is_cpu), torch.device("cpu"))
        if self.device.type not in ("cpu", "cuda"):
            raise Error(f"kernelc takes tensors on the CPU or on an NVIDIA GPU, not on `{self.device}`")
        self.stream = torch.cuda.current_stream(self.device).cuda_stream if self.device.type == "cuda" else 0
        self._on_gpu: list[GpuArray] = []

    def of(self, names: Iterable[str], tensors: Iterable[torch.Tensor]) -> dict[str, object]:
        return {name: self._of_one(name, tensor) for name, tensor in zip(names, tensors, strict=True)}

    def _of_one(self, name: str, tensor: torch.Tensor) -> object:
        plain = tensor.detach().resolve_conj().resolve_neg()
        if plain.is_cpu:
            return plain.numpy()
        # The library would make it dense on the host.
        self._on_gpu.append(GpuArray(name, plain.contiguous(), self.stream, is_written=False))
        return self._on_gpu[-1].layout


def _mark_failures(call: Call, results: Mapping[str, torch.Tensor]) -> None:
    has_failed = results["status"] >= Status.max_steps
    for name in call.kept_on_failure:
        samples = call.sample_of_each_row(name)
        results[name][has_failed if samples is None else has_failed[samples]] = torch.nan


def _have_nan(tensors: Iterable[torch.Tensor]) -> bool:
    return any(each.isnan().any() for each in tensors)


def _in_a_loop(apply: Callable[..., Tensors], size: int, axes: Sequence[Any], operands: Sequence[Any]) -> Any:
    """The rule for `torch.vmap`."""
    each = [
        apply(*(a.select(n, i) if isinstance(n, int) else a for a, n in zip(operands, axes, strict=True)))
        for i in range(size)
    ]
    outputs = tuple(torch.stack(parts) for parts in zip(*each, strict=True))
    return outputs, (0,) * len(outputs)


class Run(torch.autograd.Function):
    @staticmethod
    def forward(call: Call, *inputs: torch.Tensor) -> Tensors:
        views = _Views(inputs)
        results = {
            name: torch.empty(shape, dtype=dtype_in_torch(dtype), device=views.device)
            for name, (shape, dtype) in call.results.items()
        }
        run = call(views.of(call.shapes, inputs), views.of(results, results.values()), views.stream)
        if run.gpu_passed_over:
            warn(f"ran on the CPU: {run.gpu_passed_over}")
        if (report := run.report())["failed"]:
            _mark_failures(call, results)
            warn_of_failures({Status[name]: count for name, count in report["status"].items()})
        return tuple(results.values())

    @staticmethod
    def setup_context(context: Any, operands: Sequence[Any], results: Tensors) -> None:
        context.call = operands[0]
        context.save_for_backward(*operands[1:])
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, *cotangents: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        call = context.call
        given = {name: each for name, each in zip(call.results, cotangents, strict=True) if each is not None}
        wrt = [name for name, needs in zip(call.shapes, context.needs_input_grad[1:], strict=True) if needs]
        gradients = {}
        if given and wrt:
            found = Gradient.apply(call, tuple(wrt), tuple(given), *context.saved_tensors, *given.values())
            gradients = dict(zip(wrt, found, strict=True))
        return None, *(gradients.get(name) for name in call.shapes)

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> NoReturn:
        raise Error(NO_FORWARD_MODE)

    @staticmethod
    def vmap(info: Any, axes: Sequence[Any], *operands: Any) -> Any:
        return _in_a_loop(Run.apply, info.batch_size, axes, operands)


class Gradient(torch.autograd.Function):
    """An operation of its own, so that a second derivative is refused, and never taken to be zero."""

    @staticmethod
    def forward(call: Call, wrt: Sequence[str], of: Sequence[str], *operands: torch.Tensor) -> Tensors:
        views = _Views(operands)
        inputs = dict(zip(call.shapes, operands, strict=False))
        gradients = [torch.empty_like(inputs[name], memory_format=torch.contiguous_format) for name in wrt]
        request = call.request(
            views.of(inputs, inputs.values()), views.of(wrt, gradients), stream=views.stream
        )
        # PyTorch's complex cotangents and gradients are the conjugates of kernelc's.
        cotangents = views.of(of, (each.conj() for each in operands[len(inputs) :]))
        has_failed = call.model.vjp(request, list(cotangents.items())).report()["failed"]
        if has_failed and _have_nan(gradients) and not _have_nan(operands[len(inputs) :]):
            warn_of_nan_gradient()
        return tuple(each.conj_physical_() for each in gradients)

    @staticmethod
    def setup_context(context: Any, operands: Sequence[Any], gradients: Tensors) -> None:
        pass

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> NoReturn:
        raise Error(NO_SECOND_DERIVATIVES)

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> NoReturn:
        raise Error(NO_SECOND_DERIVATIVES)

    @staticmethod
    def vmap(info: Any, axes: Sequence[Any], *operands: Any) -> Any:
        return _in_a_loop(Gradient.apply, info.batch_size, axes, operands)
