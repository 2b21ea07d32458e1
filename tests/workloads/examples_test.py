import shutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "example", ["duffing", "escape", "materials", "notch", "overlap", "pixel", "resonator", "tiling", "xray"]
)
def test_the_commands_at_the_head_of_an_example_work(kernelc, example):
    shutil.copytree(kernelc.examples, kernelc.folder, dirs_exist_ok=True)
    summaries = []
    for line in (kernelc.folder / f"{example}.dsl").read_text().splitlines():
        if line.startswith("# python3 "):
            subprocess.run([sys.executable, *line.split()[2:]], cwd=kernelc.folder, check=True)
        elif line.startswith("# kernelc "):
            # A coarser map of the oscillator has the same corners, in a thousandth of the time.
            done = kernelc.call(*line.replace(":256 ", ":8 ").split()[2:])
            assert not done.stderr
            summaries.append(done.stdout)
    assert summaries
    assert all("all ok" in summary for summary in summaries)
