"""The card's `limits` section times these programs. Here only their outcomes count."""

import math
import os
from pathlib import Path

import numpy as np
import pytest

from bench.card.problems.extremes import PAST_A_LIMIT, decays_written_out, doubling_lets, kernel, long_sum


@pytest.mark.parametrize("words", PAST_A_LIMIT)
def test_a_program_past_a_limit_is_refused_in_little_memory(kernelc, words):
    Path("m.dsl").write_text(PAST_A_LIMIT[words]())
    # Most of that is the addresses of stacks.
    message = kernelc("check m.dsl", 1, before="" if kernelc.is_sanitized else "ulimit -v 5000000").stderr
    assert words in message or (words == "too many errors" and "... and 21 more" in message)
    assert len(message) < 10_000


def test_imports_that_go_too_deep_or_round_or_to_a_pipe_are_refused(kernelc):
    for i in range(102):
        Path(f"{i}.dsl").write_text(f'import "{i + 1}.dsl"')
    assert "imports go more than 100 deep" in kernelc("check 0.dsl", 1).stderr
    Path("5.dsl").write_text('import "./2.dsl"')
    assert "imports itself" in kernelc("check 0.dsl", 1).stderr
    Path("5.dsl").unlink()
    os.mkfifo("5.dsl")
    assert "not a regular file" in kernelc("check 0.dsl", 1).stderr


def test_a_file_that_is_imported_by_many_ways_is_read_once(kernelc):
    for i in range(60):
        Path(f"{i}.dsl").write_text(f'import "{i + 1}.dsl"\nimport "./{i + 1}.dsl"')
    Path("60.dsl").write_text(kernel("output y = 2 * x"))
    assert kernelc.means("0.dsl")["y"] == 2


def test_a_constant_too_long_to_be_exact_is_rounded(kernelc):
    squares = "".join(f"const c{i + 1} = c{i} * c{i}\n" for i in range(20))
    outputs = "output y = c20; output z = (1 + 1e-6)^1e6; output w = 0." + "3" * 100_000
    Path("m.dsl").write_text(f"const c0 = 1 + 2^-20\n{squares}{kernel(outputs)}")
    expected = {"y": math.exp(2**20 * math.log1p(2**-20)), "z": math.exp(1e6 * math.log1p(1e-6)), "w": 1 / 3}
    assert kernelc.means("m.dsl") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("program", "size", "value"),
    [
        (long_sum, 100_000, 100_000**2 / 2),
        (decays_written_out, 1000, -math.expm1(-1) / math.expm1(1e-3) / 1000),
        (doubling_lets, 60, math.exp(-1)),
    ],
)
def test_a_large_program_is_right(kernelc, program, size, value):
    Path("m.dsl").write_text(program(size))
    assert kernelc.means("m.dsl --keep y")["y"] == pytest.approx(value, rel=1e-8)


def test_a_long_csv_file_is_read_whole(kernelc):
    Path("x.csv").write_text("x\n" + "\n".join(map(str, range(1_000_000))))
    kernelc("run twice.dsl --in x.csv --keep y --out out/")
    assert np.array_equal(np.load("out/y.npy"), 2 * np.arange(1_000_000))
