"""Each picture is read back through its own tick labels, and held against a closed form."""

import itertools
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

    def legend(self):
        """The colour of each name."""
        return {
            text.text: swatch.get("fill")
            for swatch, text in itertools.pairwise(self.root)
            if swatch.tag == SVG + "rect" and swatch.get("x")
        }

    def dots(self, transform=float, **wanted):
        (path,) = self.paths(**{"stroke-linecap": "round"}, **wanted)
        x, y = np.array(re.findall(r"M([\d.]+) ([\d.]+)h0", path.get("d")), float).T
        return self.across(transform)(x), self.up()(y)

    def cells(self):
        """The middle of every cell that is filled in the lightest shade of a bitmap."""
        path = next(path for path in self.paths() if path.get("transform"))
        wide, _, _, high, left, top = map(float, re.findall(r"[-\d.]+", path.get("transform")))
        cells, pen, row = [], 0, 0
        for move, *numbers in re.findall(r"([Mm])(\d+) (\d+)h(\d+)", path.get("d")):
            x, y, length = map(int, numbers)
            pen, row = (x, y) if move == "M" else (pen + x, row + y)
            cells += [(pen + i + 0.5, row) for i in range(length)]
            pen += length
        x, y = np.array(cells).T
        return self.across()(left + wide * x), self.up()(top + high * y)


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
    graphs = "--graph y:y --graph y[1]:y[3] --graph y[4]:y[5]"
    assert "y[3]" in Picture(kernelc, f"odd.dsl {options} {graphs}").words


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


LINE = {"fill": "none", "stroke": "#1f5fa8"}
SPRING = """
model spring {
  param w = 1
  state x = 1; state v = 0
  x' = v; v' = -w^2 * x
  solve { rtol = 1e-8 }
}"""


@pytest.mark.parametrize("samples", [1, 50])
def test_thinning_keeps_a_spike(kernelc, samples):
    source = Path("decay.dsl").read_text()
    saved = "output c = (if abs(t - 0.5) < 1e-4 then 7 else 0) at linspace(0, 1, 2001); solve"
    Path("m.dsl").write_text(source.replace("solve", saved))
    t, c = Picture(kernelc, f"m.dsl -n {samples} --keep c").points(**LINE)
    assert len(t) < 1300
    np.testing.assert_allclose([t[c.argmax()], c.max(), c.min()], [0.5, 7, 0], atol=0.005)


def test_one_samples_array_is_a_line(kernelc):
    index, r = Picture(kernelc, "sum.dsl --set r=[4,9,5] --keep r").points(**LINE)
    np.testing.assert_allclose([index, r], [[0, 1, 2], [4, 9, 5]], atol=0.005)


def test_an_empty_output_is_named_and_the_results_are_written(kernelc):
    Path("m.dsl").write_text(
        Path("decay.dsl").read_text().replace("solve", "output y = x at zeros(0); solve")
    )
    assert "1 sample; `y` has no values to draw" in Picture(kernelc, "m.dsl --out all.npz").words
    assert "`y` has no values" in kernelc.refusal("m.dsl --keep y --plot y.svg --out y.npz")
    assert np.load("all.npz")["y"].shape == np.load("y.npz")["y"].shape == (1, 0)


def test_a_list_is_swept_in_order_of_value(kernelc):
    k, x = Picture(kernelc, "decay.dsl --sweep k=5,1,2,1").points(**LINE)
    np.testing.assert_allclose([k, x], [[1, 2, 5], np.exp([-1, -2, -5])], atol=0.002)
    words = Picture(kernelc, "sum.dsl --sweep a=7,0.25,1 --sweep b=0:1:9").words
    assert words[2:5] == ["0.25", "1", "7"]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--sweep k=2,0.5,1", ["k = 0.5", "k = 1", "k = 2"]),
        ("--sweep k=2,0.5,1 --repeat 40", ["k = 0.5", "k = 1", "k = 2"]),
        ("--sweep k=0:8:801", [f"k = {k}" for k in range(9)]),
        ("--in in.csv --keep x,id", ["id = <b> & 3", "id = \u03bc 1"]),
    ],
)
def test_trajectories_are_named_and_drawn_in_order_of_time(kernelc, options, names):
    Path("in.csv").write_text("id,k\n<b> & 3,3\n\u03bc 1,1\n", encoding="utf-8")
    picture = Picture(kernelc, f"decay.dsl --times [1,0,0.25,0.5] {options}")
    assert list(picture.legend()) == names
    for name, colour in picture.legend().items():
        t, x = picture.points(fill="none", stroke=colour)
        np.testing.assert_allclose(t, [0, 0.25, 0.5, 1], atol=0.001)
        np.testing.assert_allclose(x, np.exp(-float(name.split()[-1]) * t), atol=0.002)


def test_a_phase_plane_is_a_line_unless_its_points_leap(kernelc):
    Path("spring.dsl").write_text(SPRING)
    x, v = Picture(kernelc, "spring.dsl --set w=2 --times 0:3:101 --graph v:x").points(**LINE)
    t = np.linspace(0, 3, 101)
    np.testing.assert_allclose([x, v], [np.cos(2 * t), -2 * np.sin(2 * t)], atol=0.002)

    x, v = Picture(kernelc, "spring.dsl --times 0:200:101 --graph v:x").dots()
    assert len(x) == 101
    np.testing.assert_allclose(np.hypot(x, v), 1, atol=0.003)


def test_a_cloud_keeps_its_thin_branches_and_its_outlier(kernelc):
    Path("fork.dsl").write_text(
        "kernel fork { param r = 0\noutput y = [sqrt(r), -sqrt(r), if r == 1 then 3 else 0] }"
    )
    picture = Picture(kernelc, "fork.dsl --sweep r=0:1:100001 --graph y:r")
    assert "300,003 points" in picture.words
    r, y = picture.dots()
    np.testing.assert_allclose([r[-1], y[-1]], [1, 3], atol=0.01)


def test_a_dense_cloud_fills_its_region_and_no_more(kernelc):
    Path("wedge.dsl").write_text(
        "kernel wedge { param a = uniform(0, 1); param u = uniform(0, 1); output y = a * u }"
    )
    picture = Picture(kernelc, "wedge.dsl -n 300000 --graph y:a")
    a, y = picture.cells()
    assert np.all((y > -0.005) & (y < a + 0.005))
    filled = np.histogram2d(y, a, bins=25, range=[[0, 1], [0, 1]])[0] > 0
    assert filled[np.triu_indices(25)].all()
    assert picture.size < 250_000


def test_a_record_is_a_section_or_is_drawn_against_the_sweep(kernelc):
    record = "output p[20] = [w * t, v] when x > 0.5; solve { t1 = 20;"
    Path("m.dsl").write_text(SPRING.replace("solve {", record))
    phase, v = Picture(kernelc, "m.dsl --sweep w=1:2:30 --graph p[:,1]:p[:,0]").dots()
    np.testing.assert_allclose(phase % (2 * np.pi), 5 * np.pi / 3, atol=0.04)
    np.testing.assert_allclose([v.min(), v.max()], np.sqrt([0.75, 3]), atol=0.003)

    picture = Picture(kernelc, "m.dsl --keep p")
    np.testing.assert_allclose(picture.dots()[0], np.array([5, 11, 17]) * np.pi / 3, atol=0.02)
    assert {"w", "p[:,1]"} <= set(Picture(kernelc, "m.dsl --sweep w=1:2:30 --keep p").words)

    # The 20th firing is at w t = (40 - 1 / 3) pi = 124.6, which w = 7 to 12 reach by t = 20.
    for options in ("--keep p", "--keep p,p.count", "--graph p[..,1]:p[..,0]", "--graph p[2:5,0]:w"):
        words = Picture(kernelc, f"m.dsl --sweep w=1:12:12 {options}").words
        assert any(word.endswith("; 6 samples filled the record's 20 places") for word in words)
    assert "1 sample filled the record's 20 places" in Picture(kernelc, "m.dsl --set w=7 --keep p").words
    assert not any("filled" in word for word in picture.words)


def test_numbers_are_drawn_against_the_only_input_that_varies(kernelc):
    given = np.linspace(0.1, 3, 40)
    np.save("k.npy", given[::-1])
    for keep in ("", "--keep k,x"):
        k, x = Picture(kernelc, f"decay.dsl --set k=@k.npy {keep}").dots()
        np.testing.assert_allclose([k, x], [given, np.exp(-given)], atol=0.005)
    assert "samples" in Picture(kernelc, "decay.dsl --set k=@k.npy --set x=@k.npy").words


def test_inputs_come_last_and_small_histograms_give_way(kernelc):
    words = Picture(kernelc, "decay.dsl -n 11 --times 0:1:5 --keep k,x").words
    assert words.index("x") < words.index("k")
    words = Picture(kernelc, "decay.dsl -n 10 --times 0:1:5 --keep k,x").words
    assert "k" not in words
    assert "1 graph left out" in words[1]


def test_a_repeated_row_has_a_band_of_one_sd(kernelc):
    picture = Picture(kernelc, "decay.dsl --set x=[1,3] --repeat 20000 --times 0:1:11 --keep x")
    assert "mean \u00b1 sd of each row's 20,000 samples" in picture.words
    for start, colour in zip([1, 3], picture.legend().values(), strict=True):
        t, edge = picture.points(fill=colour)
        x = start * np.exp(-np.outer(t, np.linspace(0.5, 2, 2001)))
        np.testing.assert_allclose(edge, x.mean(1) + np.repeat([1, -1], 11) * x.std(1), atol=0.015)


def test_end_values_are_not_passed_off_as_a_trajectory(kernelc):
    for options, is_said in [
        ("", True),
        ("-n 50", True),
        ("--sweep t1=1,2", False),
        ("--times 0:1:5", False),
    ]:
        words = Picture(kernelc, f"decay.dsl --graph x:t {options}").words
        assert any("a trajectory needs `times`" in word for word in words) == is_said


def test_a_graph_that_cannot_be_drawn_is_refused_before_the_run(kernelc):
    assert "is not Y:X" in kernelc.refusal("decay.dsl --plot x.svg --graph x", status=2)
    command = "sum.dsl -n 1e12 --keep a,y,r --plot x.svg --graph"
    assert "`yy`" in kernelc.refusal(f"{command} yy:a")
    assert "do not pair" in kernelc.refusal(f"{command} r:r[1:]")
