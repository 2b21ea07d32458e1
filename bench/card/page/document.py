"""Fills template.md from the results. There, a line `@NAME` starts the text of each section of the card."""

import re
from collections.abc import Callable
from pathlib import Path
from string import Template

from bench.card.page import kepler_tables, tables, verdicts
from bench.card.page.chart import chart
from bench.card.page.figures import table, threads_text
from bench.card.settings import ROOT, Record

RESULTS = ROOT / "bench/card/results.json"
FIELDS: dict[str, Callable[[Record], dict[str, str]]] = {
    "kepler": kepler_tables.fields,
    "ensembles": tables.ensembles,
    "start_up": tables.start_up,
    "large_models": tables.large_models,
    "stiff": tables.stiff,
    "kernels": tables.kernels,
    "calls": tables.calls,
    "device_code": tables.device_code,
    "large_runs": tables.large_runs,
    "limits": tables.limits,
}


def templates() -> dict[str, str]:
    parts = re.split(r"^@(\w+)\n", Path(__file__).with_name("template.md").read_text(), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def not_run_text(record: Record) -> str:
    arms_by_reason: dict[str, list[str]] = {}
    for arm, reason in record.get("not_run", {}).items():
        arms_by_reason.setdefault(reason, []).append(arm)
    return " ".join(f"Not run, since {reason}: {'; '.join(arms)}." for reason, arms in arms_by_reason.items())


def section_text(section: str, record: Record | None) -> str:
    template = templates()[section]
    if not record or "failure" in record:
        return f"{template.splitlines()[0]}\n\n" + (
            f"Not run: {record['failure']}." if record else "Not measured."
        )
    return (
        f"{Template(template).substitute(FIELDS[section](record)).strip()}\n\n{not_run_text(record)}".strip()
    )


def machine_of(record: Record) -> str:
    return str(record["cpu"]) + (f" with {record['gpu']}" if record["gpu"] else "")


def runs_table(results: Record) -> str:
    """Names the machine in each row only where there are several."""
    several = len(set(map(machine_of, results.values()))) > 1
    rows = []
    for record in (results[section] for section in FIELDS if section in results):
        versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
        machine = [machine_of(record)] * several
        rows.append([f"`{record['command']}`", record["date"], *machine, str(record["rounds"]), versions])
    return table(["Command", "Date", *["Machine"] * several, "Rounds", "Versions"], rows)


def generated_files(results: Record) -> dict[Path, str]:
    head = Template(templates()["head"]).substitute(
        machines="; ".join(dict.fromkeys(map(machine_of, results.values()))),
        threads=" or ".join(map(threads_text, sorted({record["threads"] for record in results.values()}))),
        targets=verdicts.targets_table(results),
        peer_wins=verdicts.peer_wins(results),
    )
    sections = [section_text(section, results.get(section)) for section in FIELDS]
    foot = Template(templates()["foot"]).substitute(runs=runs_table(results))
    files = {ROOT / "docs/performance.md": "\n\n".join([head.strip(), *sections, foot])}
    if "kepler" in results:
        files[ROOT / "docs/performance.svg"] = chart(results["kepler"])
    return files
