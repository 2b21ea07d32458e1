"""Nothing is rounded, hidden or stale on its way through the package."""

import gc
import pickle
import platform
import weakref
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import kernelc

ODD = 2**53 + 1


@pytest.fixture(scope="module")
def count():
    return kernelc.compile("kernel k { param i: int; output y = i }")


@pytest.mark.parametrize("value", [[ODD, 2.0], Decimal(ODD), Fraction(ODD), np.longdouble(2**53) + 1])
def test_an_int_keeps_every_bit(count, value):
    assert count.run({"i": value})["y"][0] == ODD


@pytest.mark.parametrize("value", [-(2**63) - 1, Fraction(2**60 + 1, 2), 10**400, [1, np.nan], [1, 1j]])
def test_what_is_no_int_is_refused(count, value):
    with pytest.raises(kernelc.Error, match="`i`"):
        count.run({"i": value})


def test_a_mixed_list_keeps_its_imaginary_parts():
    model = kernelc.compile("kernel k { param z: complex; output y = z }")
    assert model.run({"z": [Fraction(1, 2), 1 + 2j]})["y"].tolist() == [0.5, 1 + 2j]


def test_a_mask_is_seen_inside_a_list_and_at_each_prepared_run(weigh):
    r = np.ma.array([1.0, 2, 3])
    prepared = weigh.prepare({"r": r})
    assert prepared.run()["y"] == 321
    r[1] = np.ma.masked
    for run in (prepared.run, lambda: weigh.run({"r": [r, r]})):
        with pytest.raises(kernelc.Error, match="masked"):
            run()


def test_editing_the_results_does_not_reach_the_next_prepared_run(weigh):
    prepared = weigh.prepare({"r": [1, 0, 0]})
    prepared.run()["y"] = np.zeros(1)
    assert prepared.run()["y"] == 1


def test_results_start_the_next_run(decay):
    first = decay.run(n=5)
    np.testing.assert_allclose(decay.run(first)["x"], np.exp(-2 * first["k"]), rtol=1e-9)


def test_a_pickle_keeps_the_options_that_decide_its_bits():
    source = "kernel k { param x = uniform(0, 9); output y = sin(x) * exp(x) }"
    model = kernelc.compile(source, isa="sse2" if platform.machine() == "x86_64" else "neon", cache=False)
    assert pickle.loads(pickle.dumps(model)).run(n=1000)["y"].tobytes() == model.run(n=1000)["y"].tobytes()


def test_an_object_that_hears_of_its_own_run_is_collected(decay):
    class Watcher:
        def tick(self, finished, samples):
            self.finished = finished

    watcher = Watcher()
    watcher.prepared = decay.prepare(n=3, progress=watcher.tick)
    watcher.prepared.run()
    assert watcher.finished == 3
    alive = weakref.ref(watcher)
    del watcher
    gc.collect()
    assert alive() is None
