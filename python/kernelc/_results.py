import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from kernelc import _native
from kernelc._errors import FailedSamplesWarning, ModelWarning


class Status(IntEnum):
    """The values of the result `status`. Those from `max_steps` on are failures."""

    ok = 0
    stopped = 1
    max_steps = 2
    step_too_small = 3
    non_finite = 4
    too_many_events = 5
    invalid = 6


@dataclass(frozen=True)
class Report:
    samples: int
    failed: int
    status: dict[str, int]
    """A count for each status that occurs."""
    steps: int
    rounds: int
    lane_use: float
    threads: int
    device: str
    mode: str
    seconds: float
    stiff: int = 0
    """How many samples `method = auto` gave to the stiff method."""


class Results(dict[str, NDArray[Any]]):
    """Each result by its name, with the sample axis first. The arrays of `out` are themselves here."""

    def __init__(self, arrays: Mapping[str, Any], source: _native.Results | Report) -> None:
        super().__init__(arrays)
        self._source = source

    @property
    def report(self) -> Report:
        return self._source if isinstance(self._source, Report) else Report(**self._source.report())

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, (dict(self), self.report)


def warn_of_trouble(run: _native.Results) -> None:
    """Blames the caller of the function that calls this."""
    if run.gpu_passed_over:
        warnings.warn(f"ran on the CPU: {run.gpu_passed_over}", ModelWarning, stacklevel=3)
    report = Report(**run.report())
    if report.failed:
        counts = [f"{n} {name}" for name, n in report.status.items() if Status[name] >= Status.max_steps]
        message = f"{report.failed} of {report.samples} samples failed ({', '.join(counts)}); see `status`"
        warnings.warn(message, FailedSamplesWarning, stacklevel=3)
