"""Published SBML models, with some of their rate constants varied."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import kernelc
from bench.card.arms.interface import Arrays

VARIED = 10
# For a model that comes with no results.
USUAL_TIMES = np.linspace(0, 10, 101)


@dataclass(frozen=True)
class Network:
    file: Path
    times: list[float]
    species: list[str]
    """As kernelc calls their concentrations."""
    reactions: int
    constants: dict[str, float]
    """Those that kinetic laws read, and initial values do not."""

    @property
    def has_results(self) -> bool:
        return self.file.with_suffix(".csv").exists()

    def draw(self, count: int) -> Arrays:
        """By a factor of up to 2 each way. The first sample is the model as published."""
        generator = np.random.default_rng(0)
        names = generator.permutation(sorted(self.constants))[:VARIED].tolist()
        factors = 2 ** generator.uniform(-1, 1, (count, len(names)))
        factors[0] = 1
        return {name: self.constants[name] * column for name, column in zip(names, factors.T, strict=True)}


def read_network(file: Path) -> Network:
    source = kernelc.import_sbml(file)

    def names_in(pattern: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(re.findall(pattern, source, re.MULTILINE))))

    rates = names_in(r"^  reaction .*: (\w+)")
    laws = dict(re.findall(r"^  let (\w+) = ([^#\n]*)", source, re.MULTILINE))
    read = {name for rate in rates for name in re.findall(r"\w+", laws[rate])}
    read &= set(re.findall(r'<parameter [^>]*\bid="(\w+)"', file.read_text()))
    read -= names_in(r"^  (?:state|param|var) \w+ = ([^#\n]*)")
    defaults = re.findall(r"^  param (\w+) = ([\d.e+-]+)(?:$|  #)", source, re.MULTILINE)
    results = file.with_suffix(".csv")
    times = np.loadtxt(results, delimiter=",", skiprows=1, usecols=0) if results.exists() else USUAL_TIMES
    return Network(
        file,
        times.tolist(),
        [f"{name}.concentration" for name in re.findall(r"^  state (\w+) =", source, re.MULTILINE)],
        len(rates),
        {name: float(value) for name, value in defaults if name in read and float(value) > 0},
    )


def error_between(expected: Arrays, results: Arrays) -> float:
    """The largest in the first samples, as a share of its species' largest value in that sample.

    It is infinite if any sample has failed.
    """
    errors = [0.0 if all(np.isfinite(results[name]).all() for name in expected) else np.inf]
    for name, values in expected.items():
        count = min(len(values), len(results[name]))
        largest = np.abs(values[:count]).max(axis=1, keepdims=True)
        # The reference says nothing of a species that stays near its own absolute tolerance.
        errors.append((np.abs(results[name][:count] - values[:count]) / np.maximum(largest, 1e-9)).max())
    return float(np.max(errors))
