"""The tables of the headline workload."""

from dataclasses import dataclass

from bench.card.entries import AT_EQUAL_ERROR
from bench.card.page.figures import duration, mebibytes, median, number, power, table, times_as_fast
from bench.card.problems.kepler import FLOP_IN_AN_ATTEMPT, LEAST_BYTES_A_SAMPLE
from bench.card.settings import Record

# In smaller ensembles, a runtime's fixed memory hides the samples'.
LEAST_ORBITS_FOR_MEMORY = 100_000


@dataclass(frozen=True)
class Kepler:
    record: Record

    def sizes_of(self, arm: str) -> list[int]:
        return [int(size) for size, arms in self.record["sizes"].items() if arm in arms]

    def at(self, arm: str, size: int) -> Record:
        return dict(self.record["sizes"][str(size)][arm])

    def rival_of(self, arm: str) -> str:
        """kernelc's arm with the same instruction set or device, or else its default."""
        alike = f"kernelc, {arm.partition(', ')[2]}"
        return alike if alike in self.record["arms"] else next(iter(self.record["arms"]))

    def lead_over(self, arm: str, size: int) -> float:
        return times_as_fast(self.at(self.rival_of(arm), size)["seconds"], self.at(arm, size)["seconds"])

    def seconds_an_orbit(self, arm: str) -> float:
        size = self.sizes_of(arm)[-1]
        return median(self.at(arm, size)["seconds"]) / size

    def attempts_a_second(self, arm: str) -> float:
        turns = self.at(arm, self.sizes_of(arm)[-1])
        return float(turns["attempts"] / median(turns["seconds"]))

    def peak_flops(self) -> float:
        """The best round, since a disturbed one would flatter every share."""
        return float(max(self.record["peak_flops"]))

    def share_of_peak(self, arm: str) -> float:
        return self.attempts_a_second(arm) * FLOP_IN_AN_ATTEMPT / self.peak_flops()

    def share_of_least_memory(self, arm: str) -> float | None:
        size = self.sizes_of(arm)[-1]
        if size < LEAST_ORBITS_FOR_MEMORY or self.record["arms"][arm]["on_gpu"]:
            return None
        return float(self.at(arm, size)["added_bytes"] / (size * LEAST_BYTES_A_SAMPLE))

    def fastest_first(self) -> list[str]:
        return sorted(self.record["arms"], key=self.seconds_an_orbit)


def times_table(kepler: Kepler) -> str:
    sizes = list(map(int, kepler.record["sizes"]))
    rows = []
    for arm in kepler.fastest_first():
        reached = kepler.sizes_of(arm)
        times = [duration(kepler.at(arm, size)["seconds"], size) if size in reached else "" for size in sizes]
        rows.append(
            [arm, *times, "" if arm.startswith("kernelc") else number(kepler.lead_over(arm, reached[-1]))]
        )
    return table(["Time an orbit", *(f"N = {size:,}" for size in sizes), "kernelc's lead"], rows)


def costs_row(kepler: Kepler, arm: str) -> list[str]:
    about, turns = kepler.record["arms"][arm], kepler.at(arm, kepler.sizes_of(arm)[-1])
    memory = kepler.share_of_least_memory(arm)
    has_share = arm not in AT_EQUAL_ERROR and not about["on_gpu"]
    return [
        arm + (f", tolerance {power(about['tolerance'])}" if about["tolerance"] else ""),
        power(turns["error"]),
        number(kepler.attempts_a_second(arm) / 1e6),
        f"{kepler.share_of_peak(arm):.1%}" if has_share else "",
        "" if memory is None else f"{memory:.2f}",
        mebibytes(turns["peak_bytes"]),
        str(about["lines"]),
    ]


def fields(record: Record) -> dict[str, str]:
    kepler = Kepler(record)
    heads = ["At its largest N", "Largest error", "Million attempts a second", "Share of peak"]
    heads += ["Memory over the minimum", "Whole process", "Lines"]
    return {
        "times": times_table(kepler),
        "costs": table(heads, (costs_row(kepler, arm) for arm in kepler.fastest_first())),
        "peak": f"{number(kepler.peak_flops() / 1e9)} GFLOP/s",
        "flop": f"{FLOP_IN_AN_ATTEMPT:,}",
        "least_bytes": str(LEAST_BYTES_A_SAMPLE),
        "gpu": ""
        if any(arm["on_gpu"] for arm in record["arms"].values())
        else "The GPU arms have never been run.",
    }
