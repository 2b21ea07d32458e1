"""Fills template.md from the results. There, a line `@NAME` starts the text of each section of the card."""

import re
from collections.abc import Callable
from pathlib import Path
from string import Template

from bench.card.page import (
    event_tables,
    fit_tables,
    gradient_tables,
    kepler_tables,
    network_tables,
    tables,
    verdicts,
)
from bench.card.page.chart import chart
from bench.card.page.figures import table
from bench.card.settings import ROOT, Record

RESULTS = ROOT / "bench/card/results.json"
FIELDS: dict[str, Callable[[Record], dict[str, str]]] = {
    "kepler": kepler_tables.fields,
    "ensembles": tables.ensembles,
    "events": event_tables.fields,
    "subjects": event_tables.subjects,
    "fits": fit_tables.fields,
    "gradients": gradient_tables.fields,
    "noise": event_tables.noise,
    "delays": event_tables.models_alone,
    "constraints": event_tables.models_alone,
    "networks": network_tables.fields,
    "start_up": tables.start_up,
    "large_models": tables.large_models,
    "stiff": tables.stiff,
    "auto_method": tables.auto_method,
    "kernels": tables.kernels,
    "calls": tables.calls,
    "device_code": tables.device_code,
    "device_compile": tables.device_compile,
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
    text = Template(template).substitute(FIELDS[section](record), machine=machine_of(record))
    return f"{text.strip()}\n\n{not_run_text(record)}".strip()


def machine_of(record: Record) -> str:
    return str(record["cpu"]) + (f" with {record['gpu']}" if record["gpu"] else "")


def title_of(section: str) -> str:
    return templates()[section].splitlines()[0].removeprefix("## ")


def machines_table(results: Record) -> str:
    sections_on: dict[tuple[str, int], list[str]] = {}
    for section in FIELDS:
        if record := results.get(section):
            sections_on.setdefault((machine_of(record), record["threads"]), []).append(title_of(section))
    rows = ([machine, str(threads), ", ".join(titles)] for (machine, threads), titles in sections_on.items())
    return table(["Machine", "Threads for every arm", "Sections"], rows)


def runs_table(results: Record) -> str:
    rows = []
    for record in (results[section] for section in FIELDS if section in results):
        versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
        rows.append([f"`{record['command']}`", record["date"], str(record["rounds"]), versions])
    return table(["Command", "Date", "Rounds", "Versions"], rows)


def generated_files(results: Record) -> dict[Path, str]:
    head = Template(templates()["head"]).substitute(
        machines=machines_table(results),
        targets=verdicts.targets_table(results),
        peer_wins=verdicts.peer_wins(results),
    )
    sections = [section_text(section, results.get(section)) for section in FIELDS]
    foot = Template(templates()["foot"]).substitute(runs=runs_table(results))
    files = {ROOT / "docs/performance.md": "\n\n".join([head.strip(), *sections, foot])}
    if "kepler" in results:
        files[ROOT / "docs/performance.svg"] = chart(results["kepler"])
    return files
