"""The fields that the text on reaction networks is filled with."""

from bench.card.page.event_tables import lead, models_table
from bench.card.page.figures import duration, number, table
from bench.card.settings import Record

PEER = "libRoadRunner"


def short_name(name: str) -> str:
    return name.partition("_")[0]


def fields(record: Record) -> dict[str, str]:
    models = {short_name(name): model for name, model in record["models"].items()}

    def ensembles(work: str) -> str:
        return models_table({name: model[work] for name, model in models.items() if work in model})

    def times(work: Record) -> list[str]:
        return [duration(arm["seconds"]) for arm in work["arms"].values()]

    singles = (
        [f"`{name}`", *(cell for work in works for cell in (*times(work), number(lead(work, PEER))))]
        for name, model in models.items()
        if (works := [model[work] for work in ("one_default", "one_tuned") if work in model])
    )
    loads = (
        [
            f"`{name}`",
            f"{model['species']:,}",
            f"{model['reactions']:,}",
            *times(model["load"]),
            number(1 / lead(model["load"], PEER)),
        ]
        for name, model in models.items()
    )
    return {
        "default": ensembles("many_default"),
        "tuned": ensembles("many_tuned"),
        "singles": table(["Model", "By default", PEER, "Lead", "Tuned", PEER, "Lead"], singles),
        "loads": table(["Model", "Species", "Reactions", "kernelc", PEER, "Times as long"], loads),
    }
