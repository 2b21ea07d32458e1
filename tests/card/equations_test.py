"""The references and peers for noise, delays and algebraic constraints."""

import math
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bench.card.arms import native
from bench.card.problems import delays, ensembles
from bench.card.problems.accuracy import WrongResultsError, fewest_steps
from bench.card.problems.constraints import CONSTRAINTS, amplifier_nodes
from bench.card.problems.noise import NOISE

only_in_long_checks = pytest.mark.skipif("KERNELC_TEST_LONG" not in os.environ, reason="it compiles a peer")


@pytest.mark.parametrize("steps", [1, 2, 3, 63, 64, 65])
def test_the_search_finds_the_fewest_steps_that_reach_an_error(steps):
    assert fewest_steps(lambda count: 1 / count, 1 / steps) == steps


def test_no_steps_are_enough_for_a_nan():
    with pytest.raises(WrongResultsError):
        fewest_steps(lambda _: math.nan, 1)


@pytest.mark.parametrize("name", NOISE)
def test_an_exact_solution_counts_only_on_a_true_wiener_path(name):
    paths = NOISE[name]
    start, w = paths.draw(10_000), np.random.default_rng(1).standard_normal(10_000)
    assert paths.error(start, {"x": paths.solution(w, **start), "W": w}) == 0
    for wrong in 0.9 * w, w + 0.1:
        assert math.isnan(paths.error(start, {"x": paths.solution(wrong, **start), "W": wrong}))


@only_in_long_checks
@pytest.mark.parametrize(("name", "order"), [("growth", 1), ("additive", 2)])
def test_numba_converges_to_the_closed_forms(name, order):
    noise_numba = pytest.importorskip("bench.card.arms.noise_numba")
    start = NOISE[name].draw(10_000)
    coarse, fine = (NOISE[name].error(start, noise_numba.prepare(start, 1, name, n)()) for n in (16, 64))
    assert coarse / fine == pytest.approx(4**order, rel=0.1)


def test_the_method_of_steps_agrees_with_a_closed_form(monkeypatch):
    monkeypatch.setattr(delays, "rate_of_change", lambda _, earlier: -earlier)
    monkeypatch.setattr(delays, "END", 3.5)
    expected = sum((-1) ** k * (3.5 - (k - 1)) ** k / math.factorial(k) for k in range(5))
    assert delays.solve_mackey_glass(1, 1.0)["x"] == pytest.approx(expected, abs=1e-11)


def test_the_amplifier_has_the_test_sets_solution():
    published = [-0.005562145012, 3.006522471903, 2.849958788608, 2.926422536206]
    published += [2.704617865011, 2.761837778393, 4.770927631617, 1.236995868092]
    assert amplifier_nodes(0.1) == pytest.approx(published, abs=1e-9)


@pytest.mark.skipif(
    not (shutil.which("g++") and Path("/usr/include/ida").exists()), reason="the arm needs g++ and SUNDIALS"
)
@only_in_long_checks
@pytest.mark.parametrize("name", CONSTRAINTS)
def test_ida_agrees_with_scipy(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CARD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(ensembles, "CHECKED_SAMPLES", 1)
    model = replace(CONSTRAINTS[name], bound=1e-6)
    start = model.draw(2)
    # The sample that is checked comes second, to a solver that has been used.
    backwards = {key: values[::-1] for key, values in start.items()}
    results = native.prepare(backwards, 1, f"{name}_ida.cpp", model.shapes, 1e-10, ["-lsundials_ida"])()
    model.checker(start)({key: values[::-1] for key, values in results.items()})
