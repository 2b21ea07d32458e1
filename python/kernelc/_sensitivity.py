"""Sobol's indices, as `kernelc sensitivity` finds them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsIndex, TypedDict

from kernelc import _native
from kernelc._command import Command, Subject, named_values, quoted
from kernelc._options import FilePath, Inputs, Progress, Sampling, as_names, refuse_unknown
from kernelc._progress import ProgressLine


class SensitivityOptions(TypedDict, total=False):
    of: str | Iterable[str] | None
    n: SupportsIndex | float | None
    set: Mapping[str, Any] | None
    times: Any
    seed: SupportsIndex
    sampling: Sampling | None
    plot: FilePath | None
    threads: SupportsIndex | None
    device: Literal["auto", "cpu", "cuda"]
    mode: Literal["auto", "graph", "compacted", "reordered", "persistent"]
    progress: Progress | bool | None


class Sensitivity(dict[str, Any]):
    """The report of `kernelc sensitivity --json`."""

    @property
    def indices(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By output and then by input: `first`, `total`, `first_interval` and `total_interval`."""
        indices: dict[str, dict[str, dict[str, Any]]] = self["indices"]
        return indices


def find_sensitivity(subject: Subject, inputs: Inputs, options: Mapping[str, Any]) -> Sensitivity:
    refuse_unknown(options, SensitivityOptions.__annotations__, ". Inputs go in a dict")
    command = Command(subject)
    command.add_tables(inputs, options)
    for name, value in named_values(inputs, options, subject).items():
        command.add_values("set", name, value)
    command.add_results(options)
    if options.get("of") is not None:
        command.add("of", quoted(as_names(options["of"])) or "[]")
    for key in ("n", "seed", "sampling", "plot", "threads", "device", "mode"):
        if options.get(key) is not None:
            command.add(key, options[key])
    command.add("json", True)
    with ProgressLine(options.get("progress")) as progress:
        return Sensitivity(json.loads(command.call(_native.Command.sensitivity, progress)))
