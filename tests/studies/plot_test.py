"""Each picture is read back through its own tick labels, and held against a closed form."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"


class Picture:
    def __init__(self, kernelc, command, status=0):
        kernelc.run(f"{command} --plot out.svg", status)
        self.size = Path("out.svg").stat().st_size
        self.root = ET.parse("out.svg").getroot()
        self.words = [text.text for text in self.root.iter(SVG + "text")]
        assert not re.search(r"nan|inf", " ".join(path.get("d") for path in self.paths()))

    def paths(self, **wanted):
        return [each for each in self.root.iter(SVG + "path") if wanted.items() <= each.attrib.items()]

    def scale(self, anchor, coordinate, shift, transform):
        ticks = [
            (float(text.get(coordinate)) - shift, transform(float(text.text)))
            for text in self.root.iter(SVG + "text")
            if text.get("text-anchor") == anchor and re.fullmatch(r"[-\d.e]+", text.text)
        ]
        return np.poly1d(np.polyfit(*zip(*ticks, strict=True), 1))

    def across(self, transform=float):
        return self.scale("middle", "x", 0, transform)

    def up(self):
        return self.scale("end", "y", 4, float)

    def points(self, transform=float, **wanted):
        (path,) = self.paths(**wanted)
        x, y = np.array(re.findall(r"[-\d.]+", path.get("d")), float).reshape(-1, 2).T
        return self.across(transform)(x), self.up()(y)


def test_an_ensemble_is_a_histogram(kernelc):
    picture = Picture(kernelc, "decay.dsl -n 5000000 --keep x")
    assert {"x", "samples"} <= set(picture.words)
    outline = picture.paths(fill="#8fb4de")[0].get("d")
    heights = picture.up()(np.array(re.findall(r"V([\d.]+)H", outline), float))
    edges = np.linspace(np.exp(-2), np.exp(-0.5), len(heights) + 1)
    drawn_edges = picture.across()(np.array(re.findall(r"[MH]([\d.]+)", outline), float))
    np.testing.assert_allclose(drawn_edges, edges, atol=1e-3)
    np.testing.assert_allclose(heights, 5e6 * np.diff(np.log(edges)) / 1.5, rtol=0.02)
    assert picture.size < 10_000


def test_one_sweep_is_a_line(kernelc):
    picture = Picture(kernelc, "decay.dsl --sweep k=0.01:10:300000:log")
    assert {"k", "x"} <= set(picture.words)
    log_k, x = picture.points(np.log, fill="none", stroke="#1f5fa8")
    np.testing.assert_allclose(x, np.exp(-np.exp(log_k)), atol=2e-3)
    assert picture.size < 60_000


def test_two_sweeps_are_a_heat_map(kernelc):
    picture = Picture(kernelc, "sum.dsl --sweep a=0:1:1001 --sweep b=0:0.3:777")
    assert {"a", "b", "y"} <= set(picture.words)
    levels = [path for path in picture.paths() if path.get("transform")]
    for level, path in enumerate(levels):
        wide, _, _, high, left, bottom = map(float, re.findall(r"[-\d.]+", path.get("transform")))
        x, y = np.array(re.findall(r"M(\d+) (\d+)", path.get("d")), float).T + 0.5
        value = picture.across()(left + wide * x) + 10 * picture.up()(bottom + high * y)
        np.testing.assert_allclose(value, 4 * (level + 0.5) / len(levels), atol=0.07)
    assert picture.size < 100_000


@pytest.mark.parametrize("times", ["linspace(0, 2, 41)", "times"])
def test_output_at_times_is_a_median_in_a_band(kernelc, times):
    source = (
        Path("decay.dsl").read_text().replace("solve {", f"array times[n]; output c = x at {times}; solve {{")
    )
    Path("saved.dsl").write_text(source)
    np.save("times.npy", np.linspace(0, 1.4, 30) ** 2)
    picture = Picture(kernelc, "saved.dsl -n 200000 --set t1=2 --set times=@times.npy --keep c")
    t, median = picture.points(fill="none", stroke="#1f5fa8")
    np.testing.assert_allclose(median, np.exp(-1.25 * t), atol=3e-3)
    t, edge = picture.points(fill="#c5d8ee")
    np.testing.assert_allclose(edge, np.exp(-np.repeat([1.925, 0.575], len(t) // 2) * t), atol=3e-3)


def test_times_that_differ_between_samples_are_not_passed_off_as_one_axis(kernelc):
    Path("m.dsl").write_text(
        Path("decay.dsl").read_text().replace("solve", "output c = x at [0.1, k / 2]; solve")
    )
    assert any("differs between samples" in word for word in Picture(kernelc, "m.dsl -n 99 --keep c").words)


@pytest.mark.parametrize(
    "options", ["-n 0", "-n 1", "-n 9999", "--sweep a=0:1:50", "--sweep a=0:1:9 --sweep b=1:1:2"]
)
def test_awkward_values_still_make_a_picture(kernelc, options):
    Path("odd.dsl").write_text(
        "kernel \u03bc { param a = uniform(0, 1); param b = 0\n"
        "output y = [1e308 * (2 * a - 1), 1 + 1e-15 * a, log(a - 0.5), 5e-324 * int(2 * a), 7, 1 / (a - a)] }"
    )
    assert "\u03bc" in Picture(kernelc, f"odd.dsl {options}").words


def test_what_is_left_out_is_said(kernelc):
    words = " ".join(Picture(kernelc, "decay.dsl --set k=[1,nan,2]", status=3).words)
    assert "3 samples, less 1 that failed" in words
    assert "no result that could be drawn" in kernelc.refusal("decay.dsl --keep status --plot x.svg")
    assert ".svg" in kernelc.refusal("decay.dsl --plot x.png", status=2)


def test_a_sweep_of_the_times_is_noticed_on_any_grid(kernelc):
    source = (
        Path("decay.dsl").read_text().replace("solve", "param end = 1; output c = x at [0.1, end]; solve")
    )
    Path("m.dsl").write_text(source)
    for points in (50, 31, 63):
        picture = Picture(kernelc, f"m.dsl --sweep k=1:2:{points} --sweep end=0.5:1:5 --keep c")
        assert any("differs between samples" in word for word in picture.words)


def test_a_median_is_drawn_beside_infinite_values(kernelc):
    source = Path("decay.dsl").read_text()
    Path("m.dsl").write_text(
        source.replace("solve", "output c = (if k > 1.8 then inf else x) at [0, 1]; solve")
    )
    picture = Picture(kernelc, "m.dsl -n 9999 --keep c")
    assert "some values are infinite" in picture.words
    assert len(picture.points(fill="none", stroke="#1f5fa8")[0]) == 2


def test_a_histogram_draws_no_detail_that_its_bins_lack(kernelc):
    Path("k.dsl").write_text(
        "kernel k { param u = uniform(0, 1); param g = normal(0, 1)\n"
        "output f = if u < 0.004 then 250000 * u else 1000.3 + 0.01 * g }"
    )
    picture = Picture(kernelc, "k.dsl -n 20000000 --keep f")
    assert any("not resolved" in word for word in picture.words)
