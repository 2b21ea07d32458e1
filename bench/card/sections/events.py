"""Saved values, roots and peaks: beside scalar C++ and peers, and beside the same model without them."""

import sys
from dataclasses import replace

from bench.card.arm_process import Arm
from bench.card.entries import EVENT_PEERS, event_peer_arms, kernelc_arms, scalar_arm
from bench.card.problems.ensembles import Ensemble
from bench.card.problems.epidemic import EPIDEMIC
from bench.card.problems.events import EVENTS
from bench.card.problems.untuned import UNTUNED
from bench.card.sections.equal_error import compare, gathered
from bench.card.settings import CACHES, ROOT, Record, Settings
from bench.card.turns import Contest

MODELS = EVENTS | {"epidemic": EPIDEMIC, "untuned": UNTUNED}
# Enough to fill their batches and to hide the cost of a call.
PEER_SAMPLES = 8192
SAVING_LINE = "output course = prey at linspace(0, 10, 200)"
# What stands in place of that line, and the results that it adds.
ADDITIONS: dict[str, tuple[str, dict[str, list[int]]]] = {
    "nothing": ("", {}),
    "when": ("when prey > 1000 { prey /= 2 }", {}),
    "saved": ("output brief_course = prey at linspace(0, 10, 20)", {"brief_course": [20]}),
}


def measure_model(settings: Settings, name: str) -> Record:
    print(name, file=sys.stderr)
    ensemble = MODELS[name]
    folder = ROOT / ("examples" if name in EVENTS else "bench/card")
    as_written = [*kernelc_arms(str(folder / name), ensemble.shapes), scalar_arm(name, ensemble.shapes)]
    peers = [arm for arm in event_peer_arms(name) if settings.selects(arm.tool)]
    return compare(settings, ensemble, as_written, peers, PEER_SAMPLES)


def measure_overheads(settings: Settings) -> Record:
    base = EVENTS["lotka_volterra"]
    samples = settings.samples(base.samples)
    start = base.draw(samples)
    before, after = (ROOT / "examples/lotka_volterra.dsl").read_text().split(SAVING_LINE)
    entries: dict[str, tuple[Arm, str, str, Ensemble]] = {}
    for addition, (line, shapes) in ADDITIONS.items():
        (CACHES / f"{addition}.dsl").write_text(before + line + after)
        ensemble = replace(base, shapes={"prey": [], "predators": []} | shapes)
        for arm in kernelc_arms(str(CACHES / addition), ensemble.shapes):
            renamed = replace(arm, variant=f"{arm.variant} with {addition}")
            entries[renamed.name] = renamed, arm.name, addition, ensemble
    checks = {name: ensemble.checker(start) for name, (*_, ensemble) in entries.items()}
    with Contest(settings, [arm for arm, *_ in entries.values()]) as contest:
        turns = contest.time(list(contest.arms), start, lambda arm, results: checks[arm.name](results))
    arms: dict[str, Record] = {}
    for name, (_, plain_name, addition, _) in entries.items():
        arms.setdefault(plain_name, {})[addition] = turns[name]
    return {"samples": samples, "arms": arms}


def selected(settings: Settings) -> list[str]:
    """Naming only peers selects the models that they have."""
    return [name for name in [*MODELS, "overheads"] if settings.selects(name)] or [
        name for name in MODELS if any(settings.selects(peer) for peer in EVENT_PEERS.get(name, []))
    ]


def measure(settings: Settings) -> Record:
    names = selected(settings)
    record = gathered({name: measure_model(settings, name) for name in names if name in MODELS})
    return record | ({"overheads": measure_overheads(settings)} if "overheads" in names else {})
