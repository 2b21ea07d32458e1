"""Holds SBML models against reference results, through the command line. scripts/check-sbml runs it.

A case passes, is refused (with an error, or a sample that failed), or is wrong: a success with other numbers.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


@dataclass
class Case:
    name: str
    model: Path
    times: Reals
    expected: dict[str, Reals]  # by the name to keep
    allowed: Callable[[Reals], Reals]  # the error at each time, given the expected values


def read_table(path: Path) -> tuple[list[str], Reals]:
    headings = [heading.strip() for heading in path.read_text().splitlines()[0].split(",")]
    return headings[1:], np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def suite_case(folder: Path) -> Case:
    """By the suite's own rule for passing, with the model at its highest level and version."""
    lines = (folder / f"{folder.name}-settings.txt").read_text().splitlines()
    settings = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    listed = {
        key: settings[key].replace(",", " ").split() for key in ("variables", "amount", "concentration")
    }
    model = max(folder.glob(f"{folder.name}-sbml-l?v?.xml"))
    _, table = read_table(folder / f"{folder.name}-results.csv")

    # The settings list some compartments among the amounts.
    compartments = re.findall(r'<compartment [^>]*\bid="(\w+)"', model.read_text())

    def name_to_keep(variable: str) -> str:
        units = [unit for unit in ("amount", "concentration") if variable in listed[unit]]
        return f"{variable}.{units[0]}" if units and variable not in compartments else variable

    start = float(settings["start"])
    return Case(
        folder.name,
        model,
        np.linspace(start, start + float(settings["duration"]), int(settings["steps"]) + 1),
        dict(zip(map(name_to_keep, listed["variables"]), table.T[1:], strict=True)),
        lambda expected: float(settings["absolute"]) + float(settings["relative"]) * np.abs(expected),
    )


def published_case(results: Path) -> Case:
    """To a thousandth of each species' largest value."""
    headings, table = read_table(results)
    names = [f"{heading.strip('[]')}.concentration" for heading in headings]
    return Case(
        results.stem,
        results.with_suffix(".xml"),
        table[:, 0],
        dict(zip(names, table.T[1:], strict=True)),
        lambda expected: np.full_like(expected, 1e-3 * np.abs(expected).max()),
    )


def excess(case: Case, name: str, values: Reals) -> float:
    """The largest error, in units of what is allowed."""
    expected = case.expected[name]
    values = np.broadcast_to(values, expected.shape)
    is_same = (values == expected) | (np.isnan(values) & np.isnan(expected))
    with np.errstate(all="ignore"):
        errors = np.abs(values - expected) / case.allowed(expected)
    return float(np.where(is_same, 0, np.nan_to_num(errors, nan=np.inf, posinf=np.inf)).max())


def judge(case: Case, command: list[str]) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        times, results = Path(folder, "times.npy"), Path(folder, "results.npz")
        np.save(times, case.times)
        options = ["--times", f"@{times}", "--keep", ",".join(case.expected), "--out", str(results)]
        run = subprocess.run(
            [*command, str(case.model), *options], capture_output=True, text=True, check=False
        )
        if run.returncode != 0:
            return "refused", " ".join(run.stderr.split())[:400]
        with np.load(results) as out:
            worst, name = max((excess(case, name, out[name][0]), name) for name in case.expected)
    return "passed" if worst <= 1 else "wrong", f"the error of {name} is {worst:.3g} times what is allowed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelc", required=True)
    parser.add_argument("--rtol", help="in place of the default")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("kind", choices=["suite", "models"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these cases")
    wanted = parser.parse_intermixed_args()

    is_suite = wanted.kind == "suite"
    folders = (file.parent for file in wanted.folder.rglob("*-settings.txt"))
    places = folders if is_suite else wanted.folder.glob("*.csv")
    read_case = suite_case if is_suite else published_case
    cases = [read_case(place) for place in sorted(places) if not wanted.names or place.stem in wanted.names]
    command = [wanted.kernelc, "run", *(["--set", f"solve.rtol={wanted.rtol}"] if wanted.rtol else [])]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(wanted.jobs) as pool:
        for case, (verdict, detail) in zip(
            cases, pool.map(lambda one: judge(one, command), cases), strict=True
        ):
            counts[verdict] += 1
            if verdict != "passed" or not is_suite:
                print(f"{case.name}: {verdict}: {detail}", flush=True)
    print(
        f"Of {len(cases)}: {counts['passed']} passed, {counts['refused']} refused, {counts['wrong']} wrong."
    )
    return int(counts["wrong"] > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main())
