"""Diffrax under `jit`. An event ends a solve, so a loop of solves carries out the actions.

XLA leaves a loop on one thread, so a pool takes chunks of samples.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
import optimistix

from bench.card.arms.interface import Arrays, Run

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
CHUNK = 512

Found = dict[str, Any]


def solve(method: Any, rtol: Any, atol: Any, slope: Any, t0: Any, t1: Any, y0: Any, **options: Any) -> Any:
    # ForwardMode is the plain loop, without the checkpoints of a reverse pass.
    return diffrax.diffeqsolve(
        diffrax.ODETerm(slope),
        method,
        t0,
        t1,
        None,
        y0,
        stepsize_controller=diffrax.PIDController(rtol, atol),
        adjoint=diffrax.ForwardMode(),
        max_steps=100_000,
        throw=False,
        **options,
    )


def steps_of(solved: Any) -> Any:
    return jnp.array([solved.stats["num_accepted_steps"], solved.stats["num_rejected_steps"]])


def event(condition: Callable[..., Any], upwards: bool) -> Any:
    return diffrax.Event(condition, optimistix.Newton(1e-9, 1e-9), upwards)


def lotka_volterra(method: Any, tolerance: Any, given: Found) -> Found:
    def slope(_: Any, y: Any, __: None) -> Any:
        rates = given["birth"] - given["predation"] * y[1], given["growth"] * y[0] - given["death"]
        return y * jnp.array(rates)

    prey = diffrax.SaveAt(ts=jnp.linspace(0, 10, 200), fn=lambda t, y, args: y[0])
    solved = solve(method, tolerance, tolerance, slope, 0.0, 10.0, jnp.ones(2), saveat=prey)
    return {"course": solved.ys, "steps": steps_of(solved)}


def izhikevich(method: Any, tolerance: Any, given: Found) -> Found:
    def slope(_: Any, y: Any, __: None) -> Any:
        v, u = y
        return jnp.array([0.04 * v**2 + 5 * v + 140 - u + given["current"], 0.02 * (0.2 * v - u)])

    def run_to_spike(now: Found) -> Found:
        spike = event(lambda t, y, args, **_: y[0] - 30, upwards=True)
        start = jnp.array([-65, now["u"]])
        solved = solve(method, tolerance, tolerance, slope, now["t"], 250.0, start, event=spike)
        fired = solved.event_mask
        return {
            "t": jnp.where(fired, solved.ts[0], 250),
            "u": solved.ys[0, 1] + 8 * fired,
            "spikes": now["spikes"] + fired,
            "last_spike": jnp.where(fired, solved.ts[0], now["last_spike"]),
            "steps": now["steps"] + steps_of(solved),
        }

    first = {"t": 0.0, "u": -13.0, "spikes": 0, "last_spike": jnp.nan, "steps": jnp.zeros(2, int)}
    return dict(jax.lax.while_loop(lambda now: now["t"] < 250, run_to_spike, first))


def dosing(method: Any, tolerance: Any, given: Found) -> Found:
    size = given["weight"] / 70
    clearance, volume, absorption = jnp.exp(given["eta"]) * jnp.array([5 * size**0.75, 50 * size, 1.2])
    doses = 12 * jnp.arange(14) + given["lag"]
    stops = jnp.sort(jnp.append(doses, jnp.array([72, 100, 100.1, 168])))

    def slope(_: Any, y: Any, infusion: Any) -> Any:
        absorbed, conc = absorption * y[0], y[1] / volume
        exchange = 8 * (conc - y[2] / 100)
        return jnp.array([-absorbed, absorbed + infusion - clearance * conc - exchange, exchange, conc])

    def run_to_stop_or_summit(now: Found) -> Found:
        begin, end = now["t"], stops[now["passed"]]
        hours = jnp.floor(begin) + 1 + jnp.arange(12)
        saved = diffrax.SubSaveAt(ts=jnp.minimum(hours, end), fn=lambda t, y, args: y[1] / volume)
        # A solve that starts on a summit must not find it again.
        summit = event(lambda t, y, args, **_: jnp.where(now["on_summit"], 1, slope(t, y, args)[1]), False)
        options = {
            "args": jnp.where((begin >= 100) & (begin < 100.1), 1000.0, 0),
            "saveat": diffrax.SaveAt(subs=[saved, diffrax.SubSaveAt(t1=True)]),
            "event": summit,
        }
        solved = solve(method, tolerance, tolerance / 100, slope, begin, end, now["y"], **options)
        stopped = ~solved.event_mask
        t, y = jnp.where(stopped, end, solved.ts[1][0]), solved.ys[1][0]
        conc, places = y[1] / volume, jnp.where(hours <= t, hours, 169).astype(int)
        return {
            "t": t,
            "y": y.at[0].add(0.8 * now["dose"] * (t == doses).any()),
            "passed": now["passed"] + stopped,
            "on_summit": ~stopped,
            "dose": jnp.where((t == 72) & (conc > 0.8), 50, now["dose"]),
            "profile": now["profile"].at[places].set(solved.ys[0], mode="drop"),
            "cmax": jnp.maximum(conc, now["cmax"]),
            "tmax": jnp.where(conc > now["cmax"], t, now["tmax"]),
            "steps": now["steps"] + steps_of(solved),
        }

    first = {"t": 0.0, "y": jnp.zeros(4), "passed": 0, "on_summit": False, "dose": 100.0}
    first |= {"profile": jnp.zeros(169), "cmax": 0.0, "tmax": 0.0, "steps": jnp.zeros(2, int)}
    last = jax.lax.while_loop(lambda now: now["passed"] < len(stops), run_to_stop_or_summit, first)
    return {name: last[name] for name in ("profile", "cmax", "tmax", "steps")} | {"auc": last["y"][3]}


# Each with the faster of Tsit5 and Dopri8. A PI controller gains nothing, and `lax.map` is 4 times slower.
MODELS = {
    "lotka_volterra": (lotka_volterra, diffrax.Tsit5),
    "izhikevich": (izhikevich, diffrax.Dopri8),
    "dosing": (dosing, diffrax.Tsit5),
}


@cache
def compiled(model: str) -> Any:
    """The tolerance is an argument, so the search for it compiles once."""
    solve_one, method = MODELS[model]
    return jax.jit(jax.vmap(partial(solve_one, method()), (None, 0)))


def prepare(start: Arrays, threads: int, model: str, tolerance: float) -> Run:
    count, pool = len(next(iter(start.values()))), ThreadPoolExecutor(threads)
    rows = np.resize(np.arange(count), (-(-count // CHUNK), CHUNK))
    chunks = [{name: values[chunk] for name, values in start.items()} for chunk in rows]

    def run() -> Arrays:
        solved = list(pool.map(lambda chunk: jax.device_get(compiled(model)(tolerance, chunk)), chunks))
        results = {name: np.concatenate([part[name] for part in solved])[:count] for name in solved[0]}
        accepted, rejected = results.pop("steps").T
        return results | {"accepted": accepted, "rejected": rejected}

    return run
