"""The fields that the text on events, and on sections with tables like theirs, is filled with."""

from bench.card.page.figures import duration, median, number, power, table
from bench.card.settings import Record

ADDITIONS = {"when": "A `when` that never fires", "saved": "20 saved values"}


def samples_of(model: Record, arm: str) -> int:
    return int(model["arms"][arm].get("samples", model["samples"]))


def lead(model: Record, peer: str, ours: str | None = None) -> float:
    """By default, that of kernelc's widest instruction set."""
    theirs, own = (
        median(model["arms"][arm]["seconds"]) / samples_of(model, arm)
        for arm in (peer, ours or next(iter(model["arms"])))
    )
    return theirs / own


def overhead(additions: Record, addition: str) -> float:
    """The median of each round's ratio, whose two turns are close in time."""
    rounds = zip(additions[addition]["seconds"], additions["nothing"]["seconds"], strict=True)
    return median([added / plain for added, plain in rounds])


def models_table(models: Record, has_fixed_steps: bool = False) -> str:
    rows = []
    for name, model in models.items():
        ours = [arm for arm in model["arms"] if arm.startswith("kernelc")]
        for arm, turns in model["arms"].items():
            samples = samples_of(model, arm)
            rows.append(
                [
                    f"`{name}`" if arm == ours[0] else "",
                    arm,
                    f"{samples:,}",
                    duration(turns["seconds"], samples),
                    "" if arm in ours else ", ".join(number(lead(model, arm, own)) for own in ours),
                    number(turns["attempts"] / samples) if "attempts" in turns else "",
                    *([] if has_fixed_steps else [power(turns["tolerance"]) if "tolerance" in turns else ""]),
                    power(turns["error"]),
                ]
            )
    heads = ["Model", "Arm", "Samples", "Time a sample", "kernelc's lead"]
    heads += ["Steps", "Error"] if has_fixed_steps else ["Attempts", "Tolerance", "Largest error"]
    return table(heads, rows) if rows else "Not measured."


def overheads_table(record: Record | None) -> str:
    if not record:
        return "Not measured."
    rows = (
        [
            arm if addition == "nothing" else "",
            ADDITIONS.get(addition, "Nothing"),
            duration(turns["seconds"], record["samples"]),
            number(overhead(additions, addition)) if addition in ADDITIONS else "",
        ]
        for arm, additions in record["arms"].items()
        for addition, turns in additions.items()
    )
    return table(["Arm", "Added", "Time a sample", "Times as long"], rows)


def fields(record: Record) -> dict[str, str]:
    return {"models": models_table(record["models"]), "overheads": overheads_table(record.get("overheads"))}


def models_alone(record: Record) -> dict[str, str]:
    return {"models": models_table(record["models"])}


def noise(record: Record) -> dict[str, str]:
    return {"models": models_table(record["models"], has_fixed_steps=True)}


def subjects(record: Record) -> dict[str, str]:
    return {
        "arms": models_table({"population": record}),
        "samples": f"{record['samples']:,}",
        "rows": f"{record['rows']:,}",
    }
