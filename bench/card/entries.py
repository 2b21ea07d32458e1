"""The arms of each contest."""

from dataclasses import replace
from functools import partial

from bench.card.arm_process import Arm
from bench.card.machine import ISA_NAMES, instruction_sets
from bench.card.peers import hawk_environment, rxode2_environment

KEPLER_SHAPES = {"r": [3], "v": [3]}
# They have a method or a controller of their own, and so a tolerance to search for.
AT_EQUAL_ERROR = {"heyoka", "Boost.odeint"}
EVENT_PEERS = {
    "lotka_volterra": ["heyoka", "Diffrax", "rxode2"],
    "izhikevich": ["heyoka", "Diffrax"],
    "dosing": ["heyoka", "Diffrax", "rxode2"],
}
# The fastest of Diffrax's methods for SDEs. On `growth` that has a higher order than kernelc's, so the
# fastest of the same order is there too.
DIFFRAX_METHODS = {"growth": ["SlowRK", "Heun"], "additive": ["Heun"]}


def variants() -> list[tuple[str | None, str]]:
    """Instruction sets and their names, the widest first."""
    return [(isa, ISA_NAMES[isa]) for isa in instruction_sets()] or [(None, "")]


def kernelc_arms(example: str, shapes: dict[str, list[int]]) -> list[Arm]:
    options = {"example": f"{example}.dsl", "keep": list(shapes)}
    return [
        Arm("kernelc", "kernelc_model", ["kernelc"], options | ({"isa": isa} if isa else {}), name)
        for isa, name in variants()
    ]


def scalar_arm(example: str, shapes: dict[str, list[int]]) -> Arm:
    return Arm("scalar C++", "native", ["g++"], {"source": f"{example}_scalar.cpp", "shapes": shapes})


def event_peer_arms(model: str) -> list[Arm]:
    options = {"model": model}
    rxode2 = Arm("rxode2", "events_rxode2", ["rxode2"], options, environment=rxode2_environment)
    arms = [
        Arm("heyoka", "events_heyoka", ["heyoka"], options),
        Arm("Diffrax", "events_diffrax", ["JAX", "Diffrax"], options),
        replace(rxode2, variant="without the peak", lacks=["cmax", "tmax"]) if model == "dosing" else rxode2,
    ]
    return [arm for arm in arms if arm.tool in EVENT_PEERS.get(model, [])]


def noise_peer_arms(model: str) -> list[Arm]:
    diffrax = [
        Arm("Diffrax", "noise_diffrax", ["JAX", "Diffrax"], {"model": model, "method": method}, method)
        for method in DIFFRAX_METHODS[model]
    ]
    return [*diffrax, Arm("Numba", "noise_numba", ["Numba"], {"model": model})]


def kepler_cpu_arms() -> list[Arm]:
    return [
        *kernelc_arms("kepler", KEPLER_SHAPES),
        *(
            Arm("eagle", "kepler_eagle", ["eagle", "hawk's g++"], {}, name, partial(hawk_environment, isa))
            for isa, name in variants()
        ),
        scalar_arm("kepler", KEPLER_SHAPES),
        Arm("Numba", "kepler_numba", ["Numba"]),
        Arm("heyoka", "kepler_heyoka", ["heyoka"]),
        Arm(
            "Boost.odeint",
            "native",
            ["g++", "Boost"],
            {"source": "kepler_odeint.cpp", "shapes": KEPLER_SHAPES},
        ),
        Arm("JAX", "kepler_jax", ["JAX"]),
        Arm("Warp", "kepler_warp", ["Warp"]),
        Arm("NumPy", "kepler_masked", ["NumPy"]),
    ]


def kepler_gpu_arms() -> list[Arm]:
    cuda = {"device": "cuda"}
    example = {"example": "kepler.dsl", "keep": list(KEPLER_SHAPES)}
    return [
        Arm("kernelc", "kernelc_model", ["kernelc"], example | cuda, "GPU"),
        Arm("eagle", "kepler_eagle", ["eagle", "CuPy"], cuda, "GPU"),
        Arm("Warp", "kepler_warp", ["Warp"], cuda, "GPU"),
        Arm("JAX", "kepler_jax", ["JAX"], cuda, "GPU"),
        Arm("CuPy", "kepler_masked", ["CuPy"], cuda | {"library": "cupy"}, "GPU"),
        Arm("PyTorch", "kepler_masked", ["PyTorch"], cuda | {"library": "torch"}, "GPU"),
    ]
