import json

import pytest

from bench.card.page import figures, tables, verdicts
from bench.card.page.document import RESULTS, generated_files, machines_table, section_text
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
    assert judged["Kepler, AVX2: scalar C++"] == ("", "not measured")
    assert judged["Kepler: the FP64 peak"] == ("55.3%", "**missed**")
    assert verdicts.peer_wins(results).splitlines()[2:] == ["| Kepler, N = 100,000 | heyoka | 0.500 |"]


def test_a_kernel_is_judged_at_its_worst_size_against_the_fastest_peer():
    def row(work, peer, seconds):
        return {"work": work, "peer": peer, "peer_seconds": [seconds], "kernelc_seconds": [1]}

    rows = [row("rotate, N = 16", "Numba, serial", 2), row("rotate, N = 8,192", "Numba, parallel", 0.9)]
    judged = outcomes({"kernels": {"comparisons": [*rows, row("clusters, N = 16", "Numba, serial", 3)]}})
    assert judged["Rotate, at each size: Numba"] == ("0.900 times", "**missed**")
    assert judged["Clusters, at each size: Numba"] == ("3.00 times", "met")


def test_a_small_ensemble_meets_no_target():
    judged = outcomes(kepler_results(1000, {"kernelc, AVX2": 1, "Numba": 7, "eagle, AVX2": 2}))
    assert judged["Kepler: Numba"] == ("7.00 times", "too few samples")
    assert judged["Kepler: eagle at N = 1,000"] == ("2.00 times", "met")


def test_events_are_judged_for_each_instruction_set_and_at_equal_error():
    def model(our_error):
        arms = {
            "kernelc, AVX2": {"seconds": [1], "error": our_error},
            "scalar C++": {"seconds": [4], "error": 1e-8},
            "heyoka": {"seconds": [0.2], "samples": 10_000},
            "Diffrax": {"seconds": [0.05], "samples": 10_000},
        }
        return {"samples": 100_000, "arms": arms}

    turns = {"nothing": [1, 2, 4], "when": [1.1, 2.2, 9], "saved": [1.4, 2.8, 4]}
    additions = {addition: {"seconds": seconds} for addition, seconds in turns.items()}
    overheads = {"samples": 100_000, "arms": {"kernelc, AVX2": additions}}
    results = {
        "events": {"models": {"dosing": model(2e-8), "izhikevich": model(1e-7)}, "overheads": overheads}
    }
    judged = outcomes(results)
    assert judged["Events, `dosing`, AVX2: scalar C++"] == ("4.00 times", "met")
    assert judged["Events, `dosing`, AVX-512: scalar C++"] == ("", "not measured")
    assert judged["Events, `izhikevich`, AVX2: scalar C++"] == ("4.00 times", "**less accurate**")
    assert judged["Events, AVX2: a `when` that never fires"] == ("1.10 times", "met")
    assert judged["Events, AVX2: 20 saved values"] == ("1.40 times", "**missed**")
    assert judged["Events, AVX-512: 20 saved values"] == ("", "not measured")
    assert verdicts.peer_wins(results).splitlines()[2:] == [
        "| Events, `dosing` | Diffrax | 0.500 |",
        "| Events, `izhikevich` | Diffrax | 0.500 |",
    ]


def test_noise_and_constraints_are_judged_by_the_time_of_a_sample():
    def section(name, peer, turns):
        ours = {"seconds": [1], "attempts": 6_400_000, "error": 1e-4}
        models = {name: {"samples": 100_000, "arms": {"kernelc, AVX2": ours, peer: ours | turns}}}
        return {"cpu": "One", "gpu": None, "models": models}

    results = {
        "noise": section("growth", "Diffrax, SlowRK", {"seconds": [0.5], "attempts": 300_000}),
        "constraints": section("amplifier", "IDA", {"seconds": [0.12], "samples": 1000, "tolerance": 1e-7}),
    }
    judged = outcomes(results)
    assert judged["Noise, `growth`: Diffrax, SlowRK"] == ("0.500 times", "**missed**")
    assert judged["Constraints, `amplifier`: IDA"] == ("12.0 times", "met")
    assert judged["Delays, `mackey_glass`: JiTCDDE"] == ("", "not measured")
    assert verdicts.peer_wins(results).splitlines()[2:] == ["| Noise, `growth` | Diffrax, SlowRK | 0.500 |"]
    assert "| 5.00 µs | 0.500 | 3.00 | 1e-4 |" in section_text("noise", results["noise"])
    assert "| 1e-7 | 1e-4 |" in section_text("constraints", results["constraints"])


def test_the_page_names_the_machine_of_each_section():
    cpus = {"kepler": "One", "events": "Another", "stiff": "One"}
    results = {section: {"cpu": cpu, "gpu": None, "threads": 2} for section, cpu in cpus.items()}
    assert machines_table(results).splitlines()[2:] == [
        "| One | 2 | Kepler, Stiff models |",
        "| Another | 2 | Events |",
    ]


def test_lines_of_code_leave_out_blanks_comments_and_docstrings(tmp_path):
    file = tmp_path / "arm.py"
    file.write_text('"""Two\nlines."""\n\n# A comment.\ndef f():\n    """One."""\n    return 1  # Counts.\n')
    assert count_lines(file) == 2


def test_device_compiles_are_summed_and_the_pleiades_spills_judged():
    def example(seconds, local_bytes):
        kernels = {"kernelc_samples": {"registers": 255, "local_bytes": local_bytes}}
        return {"seconds": seconds, "source_seconds": [0.1], "kernels": kernels}

    record = {"examples": {"kepler": example([0.4, 0.5, 0.9], 0), "pleiades": example([3], 1200)}}
    assert tables.device_compile(record)["total"] == "3.50 s"
    assert outcomes({"device_compile": record})["Pleiades as device code"] == ("1,200 bytes", "**missed**")
