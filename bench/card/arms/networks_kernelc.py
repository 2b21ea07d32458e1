"""An SBML file as it is."""

from bench.card.arms.interface import Arrays, Run
from kernelc import load


def prepare(
    start: Arrays,
    threads: int,
    file: str,
    times: list[float],
    species: list[str],
    tolerance: float | None = None,
    ratio: float = 0,
) -> Run:
    """`atol` is `ratio` times the tolerance. With none, the settings are the defaults."""
    keys = {"solve.rtol": tolerance, "solve.atol": ratio * tolerance} if tolerance else {}
    keep = [*species, "accepted", "rejected"]
    return load(file).prepare({**start, **keys}, threads=threads, device="cpu", times=times, keep=keep).run
