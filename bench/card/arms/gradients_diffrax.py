"""Lotka-Volterra's courses and gradients by Diffrax. XLA leaves a loop on one thread, so a pool takes chunks.

A chunk is one system, whose samples share their steps, except under `vmap`.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import numpy as np

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.gradients import COTANGENT, COURSE_TIMES, RATES

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
CHUNK = 512
# With a checkpoint for each, the reverse pass takes no step twice.
MOST_STEPS = {"Tsit5": 1024, "Dopri8": 256}


def slope(_: Any, state: Any, rates: Any) -> Any:
    (prey, predators), (birth, predation, death, growth) = state, rates
    return prey * (birth - predation * predators), predators * (growth * prey - death)


def courses(method: str, adjoint: Any, tolerance: Any, rates: Any) -> Any:
    return diffrax.diffeqsolve(
        diffrax.ODETerm(slope),
        getattr(diffrax, method)(),
        0.0,
        10.0,
        None,
        (jnp.ones_like(rates[0]), jnp.ones_like(rates[0])),
        rates,
        saveat=diffrax.SaveAt(ts=COURSE_TIMES, fn=lambda t, state, args: state[0]),
        stepsize_controller=diffrax.PIDController(tolerance, tolerance),
        adjoint=adjoint,
        max_steps=MOST_STEPS[method],
        throw=False,
    ).ys


@partial(jax.jit, static_argnums=0)
def forward(method: str, tolerance: Any, rates: Any, cotangent: Any) -> Any:
    """The samples are independent, so one tangent moves the same rate in all of them."""

    def moved(change: Any) -> Any:
        course = courses(method, diffrax.ForwardMode(), tolerance, rates + change[:, None])
        return (course * cotangent.T).sum(axis=0), course.T

    return jax.jacfwd(moved, has_aux=True)(jnp.zeros(len(RATES)))


@partial(jax.jit, static_argnums=0)
def reverse(method: str, tolerance: Any, rates: Any, cotangent: Any) -> Any:
    adjoint = diffrax.RecursiveCheckpointAdjoint(MOST_STEPS[method])
    course, pull_back = jax.vjp(partial(courses, method, adjoint, tolerance), rates)
    return pull_back(cotangent.T)[0].T, course.T


@partial(jax.jit, static_argnums=0)
def mapped(method: str, tolerance: Any, rates: Any, cotangent: Any) -> Any:
    return jax.vmap(partial(reverse, method, tolerance), (1, 0))(rates, cotangent)


def prepare(start: Arrays, threads: int, method: str, mode: str, tolerance: float) -> Run:
    solve = {"forward": forward, "reverse": reverse, "reverse under vmap": mapped}[mode]
    pool = ThreadPoolExecutor(threads)
    rates = np.array([start[name] for name in RATES])
    chunks = [
        jax.device_put((rates[:, first : first + CHUNK], start[COTANGENT][first : first + CHUNK]))
        for first in range(0, rates.shape[1], CHUNK)
    ]

    def run() -> Arrays:
        solved = pool.map(lambda chunk: jax.device_get(solve(method, tolerance, *chunk)), chunks)
        gradients, course = map(np.concatenate, zip(*solved, strict=True))
        return dict(zip(RATES, gradients.T, strict=True)) | {"course": course}

    return run
