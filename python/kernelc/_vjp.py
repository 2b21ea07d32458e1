"""Gradients in reverse mode."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kernelc import _native
from kernelc._arrays import RequestArrays
from kernelc._command import Subject, by_name, with_rows_end_to_end
from kernelc._errors import Error, FailedSamplesWarning, warn
from kernelc._gpu_arrays import is_on_gpu
from kernelc._numbers import as_numbers
from kernelc._options import Inputs, as_names
from kernelc._progress import ProgressLine
from kernelc._report import Report, failures
from kernelc._request import Request, make_request
from kernelc._rows import is_list_of_arrays, is_within
from kernelc._study import make_command, option_of_a_study

_LAYOUT = ("set", "by", "column", "levels", "sweep", "n", "repeat")


def _end_to_end(name: str, cotangent: Any, request: Request) -> Any:
    """That of a result whose samples have rows of their own may be padded, or a list."""
    shape, length = next(((r[3], r[6]) for r in request.model.results() if r[0] == name), ((), ""))
    if length not in request.inputs or is_on_gpu(cotangent):
        return cotangent
    lengths = np.asarray(request.inputs[length])
    if is_list_of_arrays(cotangent) and [len(each) for each in cotangent] == lengths.tolist():
        return np.concatenate([np.reshape(each, (-1, *shape[1:])) for each in cotangent])
    values = as_numbers(name, cotangent, False)
    if values.ndim != len(shape) + 1:
        return values
    lengths = np.broadcast_to(lengths, lengths.shape or len(values))
    if len(values) != len(lengths) or values.shape[1] < lengths.max(initial=0):
        raise Error(
            f"the cotangent for `{name}` has shape {values.shape}, but there are {len(lengths)} samples "
            f"of up to {lengths.max(initial=0)} rows"
        )
    return values[is_within(lengths, values.shape[1])]


def _as_given(gradient: Any, given: Any, lengths: Any) -> Any:
    """A list with an array for each sample has been joined."""
    if lengths is None or not is_list_of_arrays(given) or gradient.shape[:1] != (np.sum(lengths),):
        return gradient
    if [len(each) for each in given] != np.asarray(lengths).tolist():
        return gradient
    return np.split(gradient, np.cumsum(lengths)[:-1])


def _for_each_sample(
    subject: Subject, inputs: Inputs, options: Mapping[str, Any]
) -> tuple[Inputs, dict[str, Any]]:
    """Lays sweeps and repeats out as arrays."""
    layout = {key: value for key, value in options.items() if key in _LAYOUT}
    command = make_command(subject, inputs, layout | {key: options.get(key) for key in ("times", "keep")})
    read = command.call(_native.Command.read_inputs)[1]
    arrays = {name: array for name, array in read.arrays({}).items() if name != "solve.times"}
    return arrays, {key: value for key, value in options.items() if key not in _LAYOUT} | {
        "n": read.report()["samples"]
    }


def _warn_of_trouble(run: _native.Results) -> None:
    if run.gpu_passed_over:
        warn(f"ran on the CPU: {run.gpu_passed_over}")
    if (report := Report(**run.report())).failed:
        warn(
            f"{failures(report)}; each makes its own gradients and the shared ones NaN, unless its "
            "cotangents are all 0",
            FailedSamplesWarning,
        )


def vjp(
    subject: Subject,
    inputs: Inputs,
    cotangents: Mapping[str, Any],
    wrt: str | Iterable[str],
    options: Mapping[str, Any],
) -> dict[str, Any]:
    if not isinstance(cotangents, Mapping):
        raise TypeError(f"the cotangents must be a dict by result, not {type(cotangents).__name__}")
    if (option := option_of_a_study({**options, "sweep": None, "repeat": None})) is not None:
        raise Error(f"`vjp` gives arrays and writes no file, so it does not take this `{option}`")
    kept = [name if name == "status" else f"result.{name}" for name in as_names(options.get("keep") or ())]
    names = list(dict.fromkeys([*as_names(wrt), *kept]))
    if stray := by_name(options, "out").keys() - set(names):
        raise Error(f"`out` has room for `{min(stray)}`, which is not in `wrt`")
    given = {**(inputs if isinstance(inputs, Mapping) else {}), **by_name(options, "set")}
    inputs, options = with_rows_end_to_end(subject, inputs, {**options, "keep": as_names(cotangents)})
    if options.get("sweep") is not None or options.get("repeat") is not None:
        given = {}
        inputs, options = _for_each_sample(subject, inputs, options)

    with ProgressLine(options.get("progress")) as progress:
        request = make_request(subject, inputs, options, progress, wrt=names)
        taken = RequestArrays(options.get("stream"), is_prepared=False)
        weights = [
            (str(name), taken.add_input(name, _end_to_end(name, value, request), takes_ints=False))
            for name, value in cotangents.items()
        ]
        run = request.model.vjp(request.native, weights)
    _warn_of_trouble(run)

    gradients = run.arrays(request.outputs)
    for name in gradients.keys() & subject.inputs.keys():
        lengths = request.inputs.get(subject.inputs[name].length)
        gradients[name] = _as_given(gradients[name], given.get(name), lengths)
    return {name: (gradients | request.outputs)[name] for name in names}
