"""What a gradient costs: beside the plain run, and beside Diffrax, JAX and SAX."""

from collections.abc import Callable, Sequence
from functools import partial

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.problems import gradients
from bench.card.problems.accuracy import loosest_tolerance, require
from bench.card.problems.gradients import CHECKED_COURSES, Problem
from bench.card.sections.equal_error import gathered
from bench.card.settings import Record, Settings
from bench.card.turns import Contest

VALUE, GRADIENT, BOTH = "value", "gradient", "value and gradient"
# Bounds on the errors, where only rounding differs, and where a solver has its model's tolerances.
ROUNDING = 1e-9
SOLVER = 1e-4
DIFFRAX_SAMPLES = 8 * CHECKED_COURSES
DIFFRAX_SETTINGS = [
    ("Dopri8", "forward"),
    ("Tsit5", "forward"),
    ("Dopri8", "reverse"),
    ("Dopri8", "reverse under vmap"),
]


def kernelc_arms(problem: Problem, file: str, name: str, works: Sequence[str]) -> list[Arm]:
    options = {"file": file, "name": name, "result": problem.result, "wrt": problem.wrt}
    return [
        Arm("kernelc", "gradients_kernelc", ["kernelc"], options | {"gives": work.split(" and ")}, work)
        for work in works
    ]


def checked_error(problem: Problem, bound: float, arm: Arm, results: Arrays) -> float:
    """That of the gradient, if the arm gives one."""
    if VALUE in arm.variant:
        error = require(problem.value_error(results), bound)
    return require(problem.gradient_error(results), bound) if GRADIENT in arm.variant else error


def record_of(contest: Contest, problem: Problem, arms: Record) -> Record:
    return {
        "samples": problem.samples,
        "arms": arms,
        "not_run": contest.not_run,
        "versions": contest.versions,
    }


def time_arms(settings: Settings, problem: Problem, arms: list[Arm], bound: float = ROUNDING) -> Record:
    with Contest(settings, arms) as contest:
        # A long first turn counts, so each arm compiles before it.
        for arm in list(contest.arms):
            with contest.dropping(arm):
                contest.solve(arm, problem.start)
        turns = contest.time(list(contest.arms), problem.start, partial(checked_error, problem, bound))
    return record_of(contest, problem, turns)


def neural_ode(settings: Settings) -> Record:
    problem = gradients.neural_ode(settings.samples(1024))
    arms = kernelc_arms(problem, "examples/neural_ode.dsl", "neural_ode", [VALUE, GRADIENT])
    return time_arms(settings, problem, arms, SOLVER)


def network(settings: Settings) -> Record:
    problem = gradients.network(settings.samples(100_000))
    arms = kernelc_arms(problem, "bench/card/network.dsl", "force", [VALUE, GRADIENT])
    return time_arms(settings, problem, arms)


def layers(settings: Settings) -> Record:
    problem = gradients.layers(settings.samples(100_000))
    arms = kernelc_arms(problem, "bench/card/layers.dsl", "layers", [VALUE, GRADIENT])
    return time_arms(settings, problem, arms)


def tiling(settings: Settings) -> Record:
    problem = gradients.box(32 if settings.quick else 256)
    arms = kernelc_arms(problem, "examples/tiling.dsl", "tiling", [VALUE, GRADIENT])
    automatic = Arm("JAX, by `jax.vjp`", "tiling_jax_vjp", ["JAX"], variant=GRADIENT)
    by_hand = Arm("JAX, by hand", "tiling_jax", ["JAX"], variant=GRADIENT)
    return time_arms(settings, problem, [*arms, automatic, by_hand])


def lotka_volterra(settings: Settings) -> Record:
    problem = gradients.lotka_volterra(max(settings.samples(100_000), CHECKED_COURSES))
    ours = kernelc_arms(problem, "examples/lotka_volterra.dsl", "lotka_volterra", [BOTH])
    peers = [
        Arm(f"Diffrax, {method}, {mode}", "gradients_diffrax", ["JAX", "Diffrax"], options, BOTH)
        for method, mode in DIFFRAX_SETTINGS
        for options in [{"method": method, "mode": mode}]
    ]

    def first(count: int) -> Arrays:
        return {name: values[:count] for name, values in problem.start.items()}

    def error_at(arm: Arm, tolerance: float) -> float:
        return problem.gradient_error(contest.solve(arm, first(CHECKED_COURSES), tolerance=tolerance))

    with Contest(settings, [*ours, *peers]) as contest:
        wanted = problem.gradient_error(contest.solve(ours[0], first(CHECKED_COURSES)))
        tolerances = {}
        for arm in contest.arms[1:]:
            with contest.dropping(arm):
                tolerances[arm.name] = loosest_tolerance(partial(error_at, arm), wanted)
                contest.processes[arm.name].options["tolerance"] = tolerances[arm.name]
        fewer = min(problem.samples - problem.samples % CHECKED_COURSES, DIFFRAX_SAMPLES)
        check, starts = partial(checked_error, problem, SOLVER), dict.fromkeys(tolerances, first(fewer))
        turns = contest.time(list(contest.arms), problem.start, check, own_starts=starts)
    for peer in turns.keys() & tolerances:
        turns[peer] |= {"samples": fewer, "tolerance": tolerances[peer]}
    return record_of(contest, problem, turns)


def notch(settings: Settings) -> Record:
    problem = gradients.notch(settings.samples(16 * 8192))
    peers = [Arm("SAX", "notch_sax", ["SAX"], {"gives": work.split(" and ")}, work) for work in (VALUE, BOTH)]
    ours = kernelc_arms(problem, "examples/notch.dsl", "notch", [VALUE, BOTH])
    return time_arms(settings, problem, [*ours, *peers])


MODELS: list[Callable[[Settings], Record]] = [neural_ode, network, layers, tiling, lotka_volterra, notch]


def measure(settings: Settings) -> Record:
    return gathered({model.__name__: model(settings) for model in MODELS if settings.selects(model.__name__)})
