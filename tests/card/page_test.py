import json

import pytest

from bench.card.page import figures, verdicts
from bench.card.page.document import RESULTS, generated_files
from bench.card.user_code import count_lines


def test_the_page_and_its_chart_are_what_the_results_generate():
    files = generated_files(json.loads(RESULTS.read_text()))
    assert {file.name for file in files} == {"performance.md", "performance.svg"}
    for file, text in files.items():
        assert file.read_text() == text, "run bench/card/run --page"


def test_a_time_is_the_median_with_the_interquartile_range():
    turns = [0.012, 0.5, 0.010, 0.008, 0.009]
    assert figures.interquartile_range(turns) == pytest.approx(0.003)
    assert figures.duration(turns, samples=1000) == "10.0 µs (30%)"
    assert figures.duration([0.9996]) == "1.00 s"
    assert figures.times_as_fast(turns, [0.03, 0.02, 0.04]) == pytest.approx(3)


def kepler_results(samples, seconds):
    turns = {"attempts": 500 * samples, "added_bytes": 72 * samples}
    return {
        "kepler": {
            "peak_flops": [1e11],
            "arms": {arm: {"on_gpu": False, "lines": 1} for arm in seconds},
            "sizes": {str(samples): {arm: turns | {"seconds": [time]} for arm, time in seconds.items()}},
        }
    }


def outcomes(results):
    return {row.against: (row.measured, row.outcome) for row in verdicts.verdicts(results)}


def test_a_target_is_judged_at_equal_instruction_sets():
    seconds = {"kernelc, AVX-512": 1, "kernelc, AVX2": 2, "eagle, AVX2": 7, "Numba": 7, "heyoka": 0.5}
    results = kepler_results(100_000, seconds)
    judged = outcomes(results)
    assert judged["Kepler: eagle, AVX2"] == ("3.50 times", "**missed**")
    assert judged["Kepler: Numba"] == ("7.00 times", "met")
    assert judged["Kepler: scalar C++"] == ("", "not measured")
    assert judged["Kepler: the FP64 peak"] == ("55.3%", "met")
    assert verdicts.peer_wins(results).splitlines()[2:] == ["| Kepler, N = 100,000 | heyoka | 0.500 |"]


def test_a_small_ensemble_meets_no_target():
    judged = outcomes(kepler_results(1000, {"kernelc, AVX2": 1, "Numba": 7, "eagle, AVX2": 2}))
    assert judged["Kepler: Numba"] == ("7.00 times", "too few samples")
    assert judged["Kepler: eagle at N = 1,000"] == ("2.00 times", "met")


def test_lines_of_code_leave_out_blanks_comments_and_docstrings(tmp_path):
    file = tmp_path / "arm.py"
    file.write_text('"""Two\nlines."""\n\n# A comment.\ndef f():\n    """One."""\n    return 1  # Counts.\n')
    assert count_lines(file) == 2
