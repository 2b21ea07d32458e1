"""The table of fits."""

from bench.card.page.figures import duration, mebibytes, median, number, power, table
from bench.card.settings import Record


def lead(problem: Record, peer: str) -> float:
    ours, theirs = next(iter(problem["arms"].values())), problem["arms"][peer]
    return float(median(theirs["seconds"]) / theirs["samples"] / (median(ours["seconds"]) / ours["samples"]))


def fields(record: Record) -> dict[str, str]:
    rows = [
        [
            name if arm == next(iter(problem["arms"])) else "",
            arm,
            f"{turns['samples']:,}",
            power(turns["tolerance"]) if turns["tolerance"] else "",
            duration(turns["seconds"], turns["samples"]),
            power(turns["error"]),
            "" if arm.startswith("kernelc") else number(lead(problem, arm)),
        ]
        for name, problem in record["problems"].items()
        for arm, turns in problem["arms"].items()
    ]
    peaks = [f"{mebibytes(peak)} for {int(size):,} fits" for size, peak in record["peak_bytes"].items()]
    return {
        "arms": table(
            ["Fit", "Arm", "Fits", "Tolerance", "Time a fit", "Largest error", "kernelc's lead"], rows
        ),
        "memory": "With statistics of the curve's results, the command's memory peaks at "
        f"{', and at '.join(peaks)}.",
    }
