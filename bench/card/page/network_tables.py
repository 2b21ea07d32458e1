"""The fields that the text on reaction networks is filled with."""

from bench.card.page.event_tables import lead, models_table
from bench.card.page.figures import duration, number, table
from bench.card.settings import Record

PEER = "libRoadRunner"


def short_name(name: str) -> str:
    return name.partition("_")[0]


def fields(record: Record) -> dict[str, str]:
    def times(work: Record | None) -> list[str]:
        return [duration(arm["seconds"]) for arm in work["arms"].values()] if work else ["", ""]

    models = {short_name(name): model for name, model in record["models"].items()}
    rows = (
        [
            f"`{name}`",
            f"{model['species']:,}, {model['reactions']:,}",
            *times(model.get("one")),
            number(lead(model["one"], PEER)) if "one" in model else "",
            *times(model["load"]),
            number(1 / lead(model["load"], PEER)),
        ]
        for name, model in models.items()
    )
    heads = ["Model", "Species, reactions", "One sample", "By the peer", "Lead"]
    return {
        "ensembles": models_table({name: model["many"] for name, model in models.items() if "many" in model}),
        "singles": table([*heads, "Cold compile", "The peer's load", "Times as long"], rows),
    }
