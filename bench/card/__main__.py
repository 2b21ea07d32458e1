"""Measures kernelc beside its peers, and writes results.json, docs/performance.md and its chart."""

import argparse
import datetime
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.card.machine import cpu_name, gpu_name
from bench.card.page.document import RESULTS, generated_files, section_text
from bench.card.peers import NotRunError, version_of
from bench.card.sections import (
    auto_method,
    constraints,
    delays,
    device_code,
    ensembles,
    events,
    fits,
    gradients,
    kepler,
    large_models,
    large_runs,
    limits,
    networks,
    noise,
    start_up,
    stiff,
    subjects,
    workloads,
)
from bench.card.settings import CACHES, SCRATCH, Record, Settings

SECTIONS: dict[str, Callable[[Settings], Record]] = {
    "kepler": kepler.measure,
    "ensembles": ensembles.measure,
    "events": events.measure,
    "subjects": subjects.measure,
    "fits": fits.measure,
    "gradients": gradients.measure,
    "noise": noise.measure,
    "delays": delays.measure,
    "constraints": constraints.measure,
    "networks": networks.measure,
    "start_up": start_up.measure,
    "large_models": large_models.measure,
    "stiff": stiff.measure,
    "auto_method": auto_method.measure,
    "kernels": workloads.measure_kernels,
    "calls": workloads.measure_calls,
    "device_code": device_code.measure,
    "device_compile": device_code.measure_compiles,
    "large_runs": large_runs.measure,
    "limits": limits.measure,
}
TRIAL_RESULTS = SCRATCH / "trial.json"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments(cpus: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/card/run", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--page", action="store_true", help="only write the page and the chart from the JSON")
    parser.add_argument("--threads", type=positive, default=cpus, help="CPUs for every arm (default: all)")
    parser.add_argument("--rounds", type=positive, help="turns for each arm (default: 5)")
    parser.add_argument("--xray-tables", type=Path, nargs=2, metavar="FILE", help="in place of made-up ones")
    parser.add_argument("--networks", type=Path, metavar="FOLDER", help="the SBML files of that section")
    trial = parser.add_argument_group(
        "trials", "Any of these saves to build/card/trial.json, and leaves the page."
    )
    trial.add_argument("--quick", action="store_true", help="small sizes, and one round")
    trial.add_argument("--most-samples", type=positive, metavar="N", help="a limit on every ensemble")
    trial.add_argument(
        "--only", nargs="+", default=[], metavar="WORD", help="the peers, models or kernels so named"
    )
    given = parser.parse_args()
    if unknown := [name for name in given.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if given.threads > cpus:
        parser.error(f"--threads must be from 1 to {cpus}")
    return given


def command_of(section: str, settings: Settings) -> str:
    """What repeats this section, without the paths of this machine."""
    words = ["bench/card/run", section, "--threads", str(settings.threads)]
    words += ["--rounds", str(settings.rounds)] * (settings.rounds != 5) + ["--quick"] * settings.quick
    if settings.most_samples:
        words += ["--most-samples", str(settings.most_samples)]
    if settings.xray_tables and section == "kernels":
        words += ["--xray-tables", *(table.name for table in settings.xray_tables)]
    if section == "networks":
        words += ["--networks", "FOLDER"]
    return shlex.join(words + (["--only", *settings.only] if settings.only else []))


def measure(section: str, settings: Settings) -> Record:
    began = time.perf_counter()
    try:
        record = SECTIONS[section](settings)
    except NotRunError as error:
        record = {"failure": str(error)}
    return {
        "command": command_of(section, settings),
        "date": datetime.date.today().isoformat(),
        "cpu": cpu_name(),
        "gpu": gpu_name(),
        "threads": settings.threads,
        "rounds": settings.rounds,
        "seconds_to_measure": round(time.perf_counter() - began),
        **record,
        "versions": {"kernelc": version_of("kernelc")} | record.get("versions", {}),
    }


def save(results: Record, file: Path) -> None:
    """With five digits, and each list of numbers on one line."""
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.5g}"))
    text = json.dumps(rounded, indent=1, ensure_ascii=False)
    file.write_text(re.sub(r"\[[-+\de.,\s]+\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n")


def load(file: Path) -> Record:
    return dict(json.loads(file.read_text())) if file.exists() else {}


def write_page() -> None:
    for file, text in generated_files(load(RESULTS)).items():
        file.write_text(text)


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    given = parse_arguments(len(cpus))
    if given.page:
        return write_page()
    rounds = given.rounds or (1 if given.quick else 5)
    settings = Settings(
        given.threads, rounds, given.quick, given.most_samples, given.only, given.xray_tables, given.networks
    )
    os.sched_setaffinity(0, cpus[: settings.threads])
    os.environ["NUMBA_NUM_THREADS"] = str(settings.threads)
    file = TRIAL_RESULTS if given.quick or given.most_samples or given.only else RESULTS
    if file == RESULTS:
        shutil.rmtree(CACHES, ignore_errors=True)  # Another CPU or compiler may have filled them.
    CACHES.mkdir(parents=True, exist_ok=True)
    # The results of a section that cannot be measured without files of the user's stay as they are.
    for section in given.sections or [name for name in SECTIONS if name != "networks" or given.networks]:
        print(f"Measuring {section}", file=sys.stderr)
        record = measure(section, settings)
        save(load(file) | {section: record}, file)
        if file == RESULTS:
            write_page()
        print(section_text(section, record), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
