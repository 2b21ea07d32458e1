"""An SBML file as it is, with the default settings."""

from bench.card.arms.interface import Arrays, Run
from kernelc import load


def prepare(start: Arrays, threads: int, file: str, times: list[float], species: list[str]) -> Run:
    keep = [*species, "accepted", "rejected"]
    return load(file).prepare(start, threads=threads, device="cpu", times=times, keep=keep).run
