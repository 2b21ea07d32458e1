"""A run that the library makes in batches, as it does for the command."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc import _native
from kernelc._command import Command, Subject, by_name, named_values
from kernelc._errors import Error
from kernelc._fit import add_fit, is_result_of_fit
from kernelc._frames import index_of_samples
from kernelc._gpu_arrays import is_on_gpu
from kernelc._options import Inputs, as_names, is_path
from kernelc._origin import StudyOrigin
from kernelc._progress import ProgressLine
from kernelc._report import Report, warn_of_trouble
from kernelc._results import Results

_AS_TEXT = (
    "name",
    "precision",
    "isa",
    "n",
    "repeat",
    "seed",
    "sampling",
    "first",
    "out",
    "resume",
    "plot",
    "trace",
    "threads",
    "device",
    "mode",
)
_ONLY_OF_A_STUDY = ("sweep", "repeat", "plot", "graph", "trace")
_ONLY_OF_A_REQUEST = ("stream", "gpu_memory")


def option_of_a_study(options: Mapping[str, Any]) -> str | None:
    """One that the runtime cannot serve alone."""
    if is_path(options.get("out")):
        return "out"
    if options.get("resume"):
        return "resume"
    return next((key for key in _ONLY_OF_A_STUDY if options.get(key) is not None), None)


def option_of_a_request(options: Mapping[str, Any]) -> str | None:
    """One that only the runtime can serve."""
    if isinstance(options.get("out"), Mapping):
        return "out"
    return next((key for key in _ONLY_OF_A_REQUEST if options.get(key) is not None), None)


def suits_a_study(subject: Subject, inputs: Inputs, options: Mapping[str, Any]) -> bool:
    if option_of_a_study(options) is not None:
        return True
    keeps_only_results = all(
        name in subject.results or is_result_of_fit(name, options) for name in options.get("keep") or ()
    )
    # An input with levels keeps its words, and a file may be larger than memory.
    is_plain = options.get("times") is None and not (options.get("levels") or is_path(inputs))
    if keeps_only_results and is_plain and not subject.has_rows and options.get("by") is None:
        return False
    named = [*(inputs.values() if isinstance(inputs, Mapping) else ()), *by_name(options, "set").values()]
    return option_of_a_request(options) is None and not any(map(is_on_gpu, named))


def make_command(subject: Subject, inputs: Inputs, options: Mapping[str, Any]) -> Command:
    if (key := option_of_a_request(options)) is not None:
        what = "a dict as `out`" if key == "out" else f"`{key}`"
        raise Error(
            f"{what} does not go with {f'`{own}`' if (own := option_of_a_study(options)) else 'a study'}"
        )
    command = Command(subject)
    command.add_tables(inputs, options)
    for name, value in named_values(inputs, options, subject).items():
        command.add_values("set", name, value)
    for name, points in by_name(options, "sweep").items():
        command.add_values("sweep", str(name), points)
    command.add_results(options)
    add_fit(command, options)
    for graph in as_names(options.get("graph") or ()):
        command.add("graph", graph)
    out = options.get("out")
    # `Path("results/")` loses its slash.
    if isinstance(out, PurePath) and not out.suffix:
        options = {**options, "out": f"{out}/"}
    for key in _AS_TEXT:
        if options.get(key) is not None:
            command.add(key, options[key])
    return command


def _as_text_if_label(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"U{array.shape[-1]}")[..., 0] if array.dtype == np.uint32 else array


def run_study(subject: Subject, inputs: Inputs, options: Mapping[str, Any], holds_all: bool) -> Results:
    command = make_command(subject, inputs, options)
    with ProgressLine(options.get("progress")) as progress:
        outcome = command.call(_native.Command.run, progress, holds_all, uses_mpi=bool(options.get("mpi")))
    if outcome is None:
        return Results({}, Report(0, 0, {}, 0, 0, 1, 0, "cpu", "persistent", 0))
    report = warn_of_trouble(outcome.run())
    arrays = {name: _as_text_if_label(array) for name, array, *_ in outcome.results() if array is not None}
    if "t.end" in arrays:
        # Replays read the library's own.
        arrays["t"] = arrays["t"].copy()
    index = index_of_samples(inputs, options, report.samples) if "status" in arrays else None
    return Results(arrays, outcome.run(), StudyOrigin(outcome, progress), index)
