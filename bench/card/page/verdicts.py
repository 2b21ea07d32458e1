"""Which targets the results meet, and where a peer wins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bench.card.entries import noise_peer_arms
from bench.card.machine import ISA_NAMES
from bench.card.page import event_tables, fit_tables, gradient_tables, network_tables, tables
from bench.card.page.figures import number, power, table, times_as_fast
from bench.card.page.kepler_tables import Kepler
from bench.card.problems.noise import NOISE
from bench.card.settings import Record

LEAST_SAMPLES = 100_000
MOST_FP64_INSTRUCTIONS = 520
LEAST_SHARE_OF_PEAK = 0.6
LEAST_LEADS_ON_KEPLER = {"AVX-512": 10, "AVX2": 7.5}
LEAST_LEADS_WITH_EVENTS = {"AVX-512": 5, "AVX2": 3.5}
MOST_OVERHEADS = {"when": 1.15, "saved": 1.3}
MOST_COST_OF_AUTO = 1.5
MOST_COST_OF_GRADIENT = 5
# What each model's gradient is by.
GRADIENT_COSTS = {
    "neural_ode": "512 weights in an ODE",
    "network": "512 weights in a kernel",
    "layers": "512 weights in three layers",
    "tiling": "a 256³ box",
}
# The model, the work, the peer and the least lead.
GRADIENT_TARGETS = [
    ("lotka_volterra", "value and gradient", "Diffrax", 10),
    ("tiling", "gradient", "JAX", 5),
    ("notch", "value and gradient", "SAX", 3),
]
# What the row is called, words of its works and their peers, and the least lead in any of them.
KERNEL_TARGETS = [
    ("Clusters, at each size: Numba", "clusters", "Numba", 1),
    ("Rotate, at each size: Numba", "rotate", "Numba", 1),
    ("Calls from C++: Numba", "a call from C++", "Numba", 1),
    ("Calls from Python: Numba", "a prepared call", "Numba", 1),
    ("Tiling at scattered places: Numba", "scattered places", "Numba", 3),
    ("One sample's search of pairs: scalar C++", "one sample that searches", "scalar C++", 1.5),
    ("One system of 2,000 states: 32 of them", "one system", "32", 16),
]
# The section, the model, the peer and the least lead.
MODEL_TARGETS = [
    *(("noise", name, arm.name, 5) for name in NOISE for arm in noise_peer_arms(name)),
    ("delays", "mackey_glass", "JiTCDDE", 5),
    ("constraints", "robertson_dae", "IDA", 10),
    ("constraints", "amplifier", "IDA", 10),
]
# What each work is called, and the least lead in it.
NETWORK_TARGETS = {
    "many_default": ("1,000 samples by default", 10),
    "many_tuned": ("1,000 samples, tuned", 10),
    "one_default": ("one sample by default", 1),
    "one_tuned": ("one sample, tuned", 1),
    "load": ("a cold compile", 1 / 3),
}
# Beyond this multiple of the peer's error, a lead is not at about equal error.
MOST_ERROR_RATIO = 3


@dataclass(frozen=True)
class Verdict:
    against: str
    target: str
    measured: str = ""
    outcome: str = "not measured"


def outcome(is_met: bool, samples: int = LEAST_SAMPLES) -> str:
    return "too few samples" if samples < LEAST_SAMPLES else "met" if is_met else "**missed**"


def by_lead(against: str, target: float, lead: float | None, samples: int = LEAST_SAMPLES) -> Verdict:
    wanted = "ahead" if target == 1 else f"{target} times"
    if lead is None:
        return Verdict(against, wanted)
    return Verdict(against, wanted, f"{number(lead)} times", outcome(lead >= target, samples))


def lead_with(isa: str, arms: Record) -> float | None:
    """Over scalar C++."""
    ours = f"kernelc, {isa}"
    return tables.lead_over_scalar({"arms": arms}, ours) if {ours, tables.SCALAR} <= arms.keys() else None


def kepler_verdicts(record: Record) -> Iterator[Verdict]:
    kepler = Kepler({"arms": {}, "sizes": {}} | record)
    size = max(kepler.sizes_of(tables.SCALAR), default=0)
    for isa, least in LEAST_LEADS_ON_KEPLER.items():
        lead = lead_with(isa, kepler.record["sizes"].get(str(size), {}))
        yield by_lead(f"Kepler, {isa}: scalar C++", least, lead, size)
    for arm, target in (
        ("Numba", 6),
        ("eagle, AVX2", 4),
        ("eagle, AVX-512", 2),
        ("heyoka", 3),
    ):
        size = max(kepler.sizes_of(arm), default=0)
        yield by_lead(f"Kepler: {arm}", target, kepler.lead_over(arm, size) if size else None, size)
    eagles = [
        arm for arm in kepler.record["sizes"].get("1000", {}) if arm.startswith("eagle") and "GPU" not in arm
    ]
    yield by_lead(
        "Kepler: eagle at N = 1,000", 1, min((kepler.lead_over(arm, 1000) for arm in eagles), default=None)
    )
    peak = "Kepler: the FP64 peak", f"{LEAST_SHARE_OF_PEAK:.0%}"
    if ours := next(iter(kepler.record["arms"]), None):
        share = kepler.share_of_peak(ours)
        yield Verdict(*peak, f"{share:.1%}", outcome(share >= LEAST_SHARE_OF_PEAK, kepler.sizes_of(ours)[-1]))
    else:
        yield Verdict(*peak)


def event_verdicts(record: Record) -> Iterator[Verdict]:
    for name in "lotka_volterra", "izhikevich", "dosing", "epidemic", "untuned":
        model = record.get("models", {}).get(name, {"arms": {}})
        for isa, target in LEAST_LEADS_WITH_EVENTS.items():
            against, ours = f"Events, `{name}`, {isa}: scalar C++", f"kernelc, {isa}"
            if not {ours, tables.SCALAR} <= model["arms"].keys():
                yield by_lead(against, target, None)
                continue
            verdict = by_lead(
                against, target, event_tables.lead(model, tables.SCALAR, ours), model["samples"]
            )
            errors = model["arms"][ours]["error"] / model["arms"][tables.SCALAR]["error"]
            yield replace(verdict, outcome="**less accurate**") if errors > MOST_ERROR_RATIO else verdict


def subject_verdicts(record: Record) -> Iterator[Verdict]:
    for peer, what in ("rxode2, dop853", "integrating"), ("rxode2, linCmt", "in closed form"):
        lead = event_tables.lead(record, peer) if peer in record.get("arms", {}) else None
        yield by_lead(f"Subjects with their own doses: rxode2, {what}", 5, lead, record.get("samples", 0))


def fit_verdicts(record: Record) -> Iterator[Verdict]:
    for name, peer, target in ("curve", "MINPACK", 5), ("curve", "optimistix", 5), ("ODE", "SciPy", 100):
        problem = record.get("problems", {}).get(name, {"arms": {}, "samples": 0})
        lead = fit_tables.lead(problem, peer) if peer in problem["arms"] else None
        yield by_lead(f"Fits, {name}: {peer}", target, lead, problem["samples"])


def gradient_verdicts(record: Record) -> Iterator[Verdict]:
    """A peer is judged with the fastest of its settings."""
    models = record.get("models", {})
    for name, by in GRADIENT_COSTS.items():
        row = f"A gradient by {by}: the plain run", f"at most {MOST_COST_OF_GRADIENT} times as long"
        if name in models:
            cost = gradient_tables.cost(models[name])
            yield Verdict(*row, f"{number(cost)} times", outcome(cost <= MOST_COST_OF_GRADIENT))
        else:
            yield Verdict(*row)
    for name, work, peer, target in GRADIENT_TARGETS:
        model = models.get(name, {"arms": {}, "samples": 0})
        found = [
            lead for arm, lead in gradient_tables.leads(model).items() if gradient_tables.work_of(arm) == work
        ]
        yield by_lead(f"`{name}`, {work}: {peer}", target, min(found, default=None), model["samples"])


def model_verdicts(results: Record) -> Iterator[Verdict]:
    for section, name, peer, target in MODEL_TARGETS:
        model = results.get(section, {}).get("models", {}).get(name, {"arms": {}, "samples": 0})
        lead = event_tables.lead(model, peer) if peer in model["arms"] else None
        yield by_lead(f"{section.capitalize()}, `{name}`: {peer}", target, lead, model["samples"])


def network_leads(record: Record, work: str) -> dict[str, float]:
    return {
        network_tables.short_name(name): event_tables.lead(model[work], network_tables.PEER)
        for name, model in record.get("models", {}).items()
        if work in model
    }


def network_verdicts(record: Record) -> Iterator[Verdict]:
    for work, (what, least) in NETWORK_TARGETS.items():
        against = f"Networks, {what}: {network_tables.PEER}"
        found = network_leads(record, work)
        target = "a third as fast" if least < 1 else by_lead(against, least, None).target
        if not found:
            yield Verdict(against, target)
            continue
        missed = ", ".join(f"`{name}`" for name, lead in found.items() if lead < least)
        span = f"{number(min(found.values()))} to {number(max(found.values()))} times"
        yield Verdict(against, target, span, f"**missed** by {missed}" if missed else "met")


def overhead_verdicts(record: Record) -> Iterator[Verdict]:
    for addition, most in MOST_OVERHEADS.items():
        for isa in ISA_NAMES.values():
            row = (
                f"Events, {isa}: {event_tables.ADDITIONS[addition].lower()}",
                f"at most {most} times as long",
            )
            if additions := record.get("arms", {}).get(f"kernelc, {isa}"):
                ratio = event_tables.overhead(additions, addition)
                yield Verdict(*row, f"{number(ratio)} times", outcome(ratio <= most, record["samples"]))
            else:
                yield Verdict(*row)


def auto_method_verdict(record: Record) -> Verdict:
    row = "Stiff ensembles under `auto`: `rodas4`", f"at most {MOST_COST_OF_AUTO} times as long"
    stiff = [model for model in record.get("models", {}).values() if model["method"] == "rodas4"]
    if not stiff:
        return Verdict(*row)
    worst = max(map(tables.cost_of_auto, stiff))
    return Verdict(*row, f"{number(worst)} times", outcome(worst <= MOST_COST_OF_AUTO))


def kernel_verdicts(results: Record) -> Iterator[Verdict]:
    rows = [
        row for section in ("kernels", "calls") for row in results.get(section, {}).get("comparisons", [])
    ]
    for against, work, peer, target in KERNEL_TARGETS:
        found = (row for row in rows if work in row["work"] and peer in row["peer"])
        yield by_lead(against, target, min(map(tables.lead_in, found), default=None))


def verdicts(results: Record) -> Iterator[Verdict]:
    yield from kepler_verdicts(results.get("kepler", {}))
    for name in "lorenz", "oscillator", "pleiades":
        model = results.get("ensembles", {}).get("models", {}).get(name, {"arms": {}, "samples": 0})
        lead = tables.lead_over_scalar(model) if tables.SCALAR in model["arms"] else None
        yield by_lead(f"{name.capitalize()}: scalar C++", 3, lead, model["samples"])
        if name == "pleiades":
            yield by_lead("Pleiades, AVX2: scalar C++", 4, lead_with("AVX2", model["arms"]), model["samples"])
    yield from kernel_verdicts(results)
    yield from event_verdicts(results.get("events", {}))
    yield from overhead_verdicts(results.get("events", {}).get("overheads", {}))
    yield from subject_verdicts(results.get("subjects", {}))
    yield from fit_verdicts(results.get("fits", {}))
    yield from gradient_verdicts(results.get("gradients", {}))
    yield from model_verdicts(results)
    yield from network_verdicts(results.get("networks", {}))
    yield auto_method_verdict(results.get("auto_method", {}))
    start_up = results.get("start_up", {"arms": {}})
    for cache, tool, target in (
        ("cold", "heyoka", 1),
        ("cold", "eagle", 5),
        ("cold", "Numba", 10),
        ("warm", "eagle", 50),
    ):
        lead = tables.start_up_lead(start_up, tool, cache) if tool in start_up["arms"] else None
        yield by_lead(f"{cache.capitalize()} start: {tool}", target, lead)
    device = "Device code for sm_90", f"at most {MOST_FP64_INSTRUCTIONS} FP64 instructions, no spills"
    if count := results.get("device_code", {}).get("fp64_instructions"):
        spills = tables.local_bytes(results["device_code"]) > 0
        is_met = count <= MOST_FP64_INSTRUCTIONS and not spills
        yield Verdict(*device, f"{count}, {'spills' if spills else 'no spills'}", outcome(is_met))
    else:
        yield Verdict(*device)
    crowded = "Pleiades as device code", "no spills"
    if pleiades := results.get("device_compile", {}).get("examples", {}).get("pleiades"):
        spilled = tables.local_bytes(pleiades)
        yield Verdict(*crowded, f"{spilled:,} bytes", outcome(spilled == 0))
    else:
        yield Verdict(*crowded)


def targets_table(results: Record) -> str:
    rows = ([row.against, row.target, row.measured, row.outcome] for row in verdicts(results))
    return table(["Against", "Target", "Measured", ""], rows)


def leads(results: Record) -> Iterator[tuple[str, str, float]]:
    """Every comparison of times: the work, the peer, and kernelc's speed over the peer's."""
    if record := results.get("kepler"):
        kepler = Kepler(record)
        for arm in record["arms"]:
            yield from (
                (f"Kepler, N = {size:,}", arm, kepler.lead_over(arm, size)) for size in kepler.sizes_of(arm)
            )
    for name, model in results.get("ensembles", {}).get("models", {}).items():
        if tables.SCALAR in model["arms"]:
            yield f"`{name}`", tables.SCALAR, tables.lead_over_scalar(model)
    for section in "events", "noise", "delays", "constraints":
        for name, model in results.get(section, {}).get("models", {}).items():
            for arm in model["arms"]:
                if not arm.startswith("kernelc"):
                    yield f"{section.capitalize()}, `{name}`", arm, event_tables.lead(model, arm)
    for work, (what, _) in NETWORK_TARGETS.items():
        for name, lead in network_leads(results.get("networks", {}), work).items():
            yield f"Networks, `{name}`, {what}", network_tables.PEER, lead
    for arm in results.get("subjects", {}).get("arms", {}):
        if not arm.startswith("kernelc"):
            yield "Subjects with their own doses", arm, event_tables.lead(results["subjects"], arm)
    for name, problem in results.get("fits", {}).get("problems", {}).items():
        for arm in problem["arms"]:
            if not arm.startswith("kernelc"):
                yield f"Fits, {name}", arm, fit_tables.lead(problem, arm)
    for name, model in results.get("gradients", {}).get("models", {}).items():
        yield from ((f"Gradients, `{name}`", arm, lead) for arm, lead in gradient_tables.leads(model).items())
    for tool in results.get("start_up", {}).get("arms", {}):
        for cache in "cold", "warm":
            yield f"{cache.capitalize()} start", tool, tables.start_up_lead(results["start_up"], tool, cache)
    for contest in results.get("stiff", {}).get("contests", []):
        lead = times_as_fast(contest["kernelc"]["seconds"], contest["peer"]["seconds"])
        yield f"Robertson at {power(contest['error'])}", "CVODE", lead
    for section in "kernels", "calls":
        for row in results.get(section, {}).get("comparisons", []):
            if row["peer"] != "the JIT":  # That is kernelc too.
                yield row["work"], row["peer"], tables.lead_in(row)


def other_wins(kepler: Kepler) -> Iterator[str]:
    ours, *others = arms = kepler.record["arms"]
    peers = [arm for arm in others if not arm.startswith("kernelc")]
    if shorter := [arm for arm in peers if arms[arm]["lines"] < arms[ours]["lines"]]:
        yield f"Kepler takes fewer lines with {' or '.join(shorter)}."
    # Pages and allocators blur anything finer than a tenth.
    memory = {arm: kepler.share_of_least_memory(arm) for arm in arms}
    if leaner := [arm for arm in peers if (share := memory[arm]) and share < 0.9 * (memory[ours] or 0)]:
        yield f"An orbit takes less memory with {' or '.join(leaner)}."


def peer_wins(results: Record) -> str:
    rows = [[work, peer, number(lead)] for work, peer, lead in leads(results) if lead < 1]
    times = (
        table(["Work", "Peer", "kernelc's share of its speed"], rows) if rows else "No peer is faster below."
    )
    others = " ".join(other_wins(Kepler(results["kepler"]))) if "kepler" in results else ""
    return f"{times}\n\n{others}".strip()
