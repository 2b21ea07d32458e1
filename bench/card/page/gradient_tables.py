"""The tables of gradients. An arm's name ends in what it gives, such as "value and gradient"."""

from bench.card.page import event_tables
from bench.card.page.figures import duration, number, power, table
from bench.card.settings import Record

PLAIN, GRADIENT = "kernelc, value", "kernelc, gradient"


def work_of(arm: str) -> str:
    return arm.rpartition(", ")[2]


def cost(model: Record) -> float:
    """Of the gradient, in plain runs."""
    return event_tables.lead(model, GRADIENT, PLAIN)


def leads(model: Record) -> dict[str, float]:
    """Over each peer's arm, that of kernelc's with the same work."""
    return {
        arm: event_tables.lead(model, arm, f"kernelc, {work_of(arm)}")
        for arm in model["arms"]
        if not arm.startswith("kernelc")
    }


def costs_table(models: Record) -> str:
    rows = [
        [
            f"`{name}`",
            f"{model['samples']:,}",
            *(duration(model["arms"][arm]["seconds"]) for arm in (PLAIN, GRADIENT)),
            number(cost(model)),
            power(model["arms"][GRADIENT]["error"]),
        ]
        for name, model in models.items()
        if GRADIENT in model["arms"]
    ]
    heads = ["Model", "Samples", "`run`", "`vjp`", "Times as long", "Error"]
    return table(heads, rows) if rows else "Not measured."


def peers_table(models: Record) -> str:
    rows = []
    for name, model in models.items():
        for arm, lead in leads(model).items():
            ours, theirs = model["arms"][f"kernelc, {work_of(arm)}"], model["arms"][arm]
            rows.append(
                [
                    f"`{name}`, {work_of(arm)}",
                    arm.rpartition(", ")[0],
                    duration(theirs["seconds"], event_tables.samples_of(model, arm)),
                    duration(ours["seconds"], model["samples"]),
                    number(lead),
                    power(theirs["tolerance"]) if "tolerance" in theirs else "",
                    f"{power(theirs['error'])}, {power(ours['error'])}",
                ]
            )
    heads = ["Work", "Peer", "Peer, a sample", "kernelc, a sample", "kernelc's lead", "Tolerance"]
    return table([*heads, "Errors: peer, kernelc"], rows) if rows else "Not measured."


def fields(record: Record) -> dict[str, str]:
    return {"costs": costs_table(record["models"]), "peers": peers_table(record["models"])}
