"""Sobol points and Latin hypercubes."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import kernelc

SPREAD = """model spread {
  param u = uniform([0, 0], 1)
  param z = normal(1, 2)
  state x = exponential(3)
  x' = 0
  output root = if u[0] > 0.001 then 1 else [1, 2][int(z * z) + 2]
  solve { t1 = 1; dt = 1 }
}"""
SOUND = SPREAD.replace("0.001", "-1")


@pytest.fixture(scope="module")
def spread():
    return kernelc.compile(SOUND)


def fractions(out):
    return np.column_stack([out["u"], stats.norm(1, 2).cdf(out["z"]), stats.expon(scale=3).cdf(out["x"])])


def is_latin(points):
    return (np.sort(np.floor(points * len(points)), axis=0).T == np.arange(len(points))).all()


def test_sobol_points_are_scipys_under_a_nested_scramble():
    model = kernelc.compile("kernel k { param u = uniform(zeros(2048), 1); output y = 0 }")
    ours = model.run(n=4096, sampling="sobol", keep="u")["u"]
    index = np.arange(4096)
    # SciPy gives them in the order of the Gray code.
    theirs = stats.qmc.Sobol(2048, scramble=False).random(4096)[np.argsort(index ^ (index >> 1))]

    def first_digit_that_differs(points):
        digits = (points * 2**12).astype(int)
        return np.frexp(digits[1:] ^ digits[:-1])[1]

    assert (first_digit_that_differs(ours) == first_digit_that_differs(theirs)).all()
    assert stats.kstest(ours[0], "uniform").pvalue > 1e-3


def test_sobol_spreads_every_distribution(spread):
    points = fractions(spread.run(n=1024, sampling="sobol", seed=3))
    assert is_latin(points)
    assert (np.histogram2d(*points[:, :2].T, bins=32, range=[[0, 1]] * 2)[0] == 1).all()
    assert not np.isin(points, fractions(spread.run(n=1024, sampling="sobol", seed=4))).any()


@pytest.mark.parametrize("n", [1, 2, 3, 100, 1025])
def test_a_latin_hypercube_has_a_point_in_each_stratum(spread, n):
    assert is_latin(fractions(spread.run(n=n, sampling="lhs")))


def test_a_latin_hypercube_pairs_its_strata_at_random(spread):
    points = fractions(spread.run({"sampling.strata": 5}, n=30_000, sampling="lhs"))
    orders = np.floor(points * 5).reshape(-1, 5, 4).transpose(0, 2, 1).reshape(-1, 5)
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 120
    large = fractions(spread.run(n=30_000, sampling="lhs"))
    correlations = np.corrcoef(np.column_stack([large, np.arange(30_000)]).T)
    assert np.abs(correlations - np.eye(5)).max() < 4.5 / 30_000**0.5
    assert stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("sampling", ["sobol", "lhs"])
def test_batches_modes_and_parts_change_nothing(spread, sampling):
    n = 2**18
    whole = spread.run(n=n, sampling=sampling)
    batched = kernelc.study(spread, n=n, sampling=sampling, out="out/", threads=1, mode="reordered")
    assert is_latin(whole["u"])
    strata = {"sampling.strata": n} if sampling == "lhs" else {}
    part = spread.prepare(strata, n=9, first=1234, sampling=sampling).run()
    for name in ("u", "z", "x"):
        assert (batched[name] == whole[name]).all()
        assert (part[name] == whole[name][1234:1243]).all()
    with pytest.raises(kernelc.Error, match="`sampling` was"):
        kernelc.study(spread, n=n, out="out/", resume=True)


def test_part_of_a_hypercube_needs_its_size(spread):
    for run in (spread.run, lambda **options: kernelc.study(spread, **options)):
        with pytest.raises(kernelc.Error, match=r"sampling\.strata"):
            run(first=5, sampling="lhs")


@pytest.mark.parametrize("sampling", ["sobol", "lhs"])
def test_a_failed_sample_is_replayed(command, sampling):
    Path("spread.dsl").write_text(SPREAD)
    Path("study.toml").write_text(f'model = "spread.dsl"\nn = 1000\nsampling = "{sampling}"')
    printed = command("run", "study.toml", "--json", status=3)
    failure = json.loads(printed.splitlines()[0])["failures"][0]
    assert "outside its array" in failure["reason"]
    assert failure["reason"] in command(*shlex.split(failure["replay"])[1:], status=3)
    with pytest.warns(kernelc.FailedSamplesWarning):
        out = kernelc.load("spread.dsl").run(n=1000, sampling=sampling)
    assert out.explain(failure["sample"]) == failure["reason"]


def test_what_sobol_cannot_serve_is_refused():
    many = kernelc.compile("kernel k { param u = uniform(zeros(2049), 1); output y = 0 }")
    with pytest.raises(kernelc.CompileError, match="at most 2048"):
        many.run(sampling="sobol")
    assert is_latin(many.run(n=10, sampling="lhs")["u"])
    open_ended = kernelc.compile(
        "kernel k { param n: int = 2; param u = sum(uniform(0, 1) for i in 0..n); output y = 0 }"
    )
    with pytest.raises(kernelc.CompileError, match="the data decide"):
        open_ended.run(sampling="sobol")


def test_a_module_has_the_ways_that_it_was_built_with():
    Path("k.dsl").write_text("kernel k { param u = uniform(0, 1); output y = u }")
    kernelc.build("k.dsl", ".", sampling="lhs", sensitivity=True)
    built, source = kernelc.load("k.so"), kernelc.load("k.dsl")
    for sampling in ("random", "lhs"):
        assert (built.run(n=9, sampling=sampling)["y"] == source.run(n=9, sampling=sampling)["y"]).all()
    assert built.sensitivity(n=16) == source.sensitivity(n=16)
    with pytest.raises(kernelc.Error, match="build it with `--sampling sobol`"):
        built.run(sampling="sobol")
