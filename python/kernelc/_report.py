from dataclasses import dataclass
from enum import IntEnum

from kernelc import _native
from kernelc._errors import FailedSamplesWarning, warn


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
    unconverged: int = 0
    """How many fits neither failed nor converged."""


def failures(report: Report) -> str:
    counts = [f"{n} {name}" for name, n in report.status.items() if Status[name] >= Status.max_steps]
    return f"{report.failed} of {report.samples} samples failed ({', '.join(counts)})"


def warn_of_trouble(run: _native.Results) -> Report:
    if run.gpu_passed_over:
        warn(f"ran on the CPU: {run.gpu_passed_over}")
    report = Report(**run.report())
    if report.failed:
        warn(f"{failures(report)}; see `status`, and `explain()` of the results", FailedSamplesWarning)
    if report.unconverged:
        message = f"{report.unconverged} of {report.samples} fits did not converge; see `fit.converged`"
        warn(message, FailedSamplesWarning)
    return report
