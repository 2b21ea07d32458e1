import math
import shutil

import numpy as np
import pytest

from bench.card import peers, turns
from bench.card.arm_process import Arm
from bench.card.arms import native
from bench.card.entries import KEPLER_SHAPES, scalar_arm
from bench.card.problems import ensembles
from bench.card.problems.accuracy import WrongResultsError, loosest_tolerance, require
from bench.card.problems.ensembles import ENSEMBLES, checked_rows, thinned
from bench.card.problems.kepler import draw_orbits
from bench.card.sections import events
from bench.card.sections.kepler import check
from bench.card.settings import Settings
from bench.card.user_code import ARMS


@pytest.mark.skipif(not shutil.which("g++"), reason="the scalar arm needs g++")
def test_only_arms_that_are_installed_and_right_get_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "CACHES", tmp_path)
    monkeypatch.setattr(turns, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(peers, "succeeds", lambda *_: False)
    late = tmp_path / "late.cpp"
    late.write_text((ARMS / "kepler_scalar.cpp").read_text().replace("end_time = 64", "end_time = 64.0001"))
    arms = [
        Arm("late", "native", ["g++"], {"source": str(late), "shapes": KEPLER_SHAPES}),
        Arm("missing", "kepler_heyoka", ["heyoka"]),
        Arm("broken", "kepler_masked", [], {"library": "no_such_library"}),
        scalar_arm("kepler", KEPLER_SHAPES),
        Arm("NumPy", "kepler_masked", []),
    ]
    orbits = draw_orbits(20)
    with turns.Contest(Settings(threads=2, rounds=2), arms) as contest:
        records = contest.time(arms, orbits.start, lambda _, results: orbits.check_bound(results))

    assert "above its bound" in contest.not_run["late"]
    assert "could not install" in contest.not_run["missing"]
    assert "ended with status 1" in contest.not_run["broken"]
    assert list(records) == ["scalar C++", "NumPy"]
    assert all(len(record["seconds"]) == 2 for record in records.values())
    assert records["NumPy"]["attempts"] == pytest.approx(records["scalar C++"]["attempts"], rel=0.01)


def test_a_nan_is_wrong():
    assert require([1e-9, 3e-9], 1e-8) == 3e-9
    with pytest.raises(WrongResultsError):
        require([1e-9, math.nan], 1e-8)


def test_each_result_of_an_ensemble_is_checked():
    start = ENSEMBLES["oscillator"].draw(100)
    check_oscillator = ENSEMBLES["oscillator"].checker(start)
    phase = start["omega"] * start["duration"]
    right = {"x": np.cos(phase), "v": -start["omega"] * np.sin(phase)}
    assert check_oscillator(right) < 1e-15
    with pytest.raises(WrongResultsError):
        check_oscillator(right | {"v": right["v"] + 1e-9})


def test_another_method_is_held_to_kernelcs_error():
    orbits, heyoka = draw_orbits(3), Arm("heyoka", "kepler_heyoka", [])
    results = {"r": orbits.last_position + np.array([2e-7, 0, 0])}
    assert check(orbits, [2e-7], heyoka, results) == pytest.approx(2e-7)
    with pytest.raises(WrongResultsError):
        check(orbits, [1e-7], heyoka, results)


def test_the_search_finds_the_loosest_tolerance_that_reaches_an_error():
    assert 2e-10 / 1.08 < loosest_tolerance(lambda tolerance: 1000 * tolerance, 2e-7) <= 2e-10
    in_jumps = loosest_tolerance(lambda tolerance: math.nan if tolerance > 3e-9 else 1e-8, 2e-7)
    assert 3e-9 / 1.08 < in_jumps <= 3e-9
    with pytest.raises(WrongResultsError):
        loosest_tolerance(lambda _: 1, 2e-7)


def test_fewer_samples_keep_the_checked_ones():
    start = {"row": np.arange(1000)}
    for count in 16, 17, 333, 1000:
        fewer = thinned(start, count)
        assert len(fewer["row"]) == count
        assert list(fewer["row"][checked_rows(fewer)]) == list(checked_rows(start))


def test_only_a_result_that_a_peer_lacks_goes_unchecked():
    dosing = events.MODELS["dosing"]
    expected = {name: np.ones((16, *shape)) for name, shape in dosing.shapes.items()}
    results = expected | {"tmax": np.full(16, math.nan)}
    assert math.isnan(dosing.error(expected, results))
    assert dosing.error(expected, results, without=["tmax"]) == 0


@pytest.mark.skipif(not shutil.which("g++"), reason="the scalar arm needs g++")
@pytest.mark.parametrize("name", events.MODELS)
def test_scalar_code_with_events_agrees_with_scipy(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CARD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(ensembles, "CHECKED_SAMPLES", 3)
    model = events.MODELS[name]
    start = model.draw(3)
    model.checker(start)(native.prepare(start, 1, f"{name}_scalar.cpp", model.shapes)())


def test_a_trial_of_events_selects_models_or_those_of_a_peer():
    def selected(*words):
        return events.selected(Settings(threads=1, rounds=1, only=words))

    assert selected() == ["lotka_volterra", "izhikevich", "dosing", "epidemic", "untuned", "overheads"]
    assert selected("dosing", "heyoka") == ["dosing"]
    assert selected("rxode2") == ["lotka_volterra", "dosing"]
