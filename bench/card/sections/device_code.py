"""What bench/device_instructions counts in Kepler's code for sm_90. It needs no GPU."""

import os
import re
import subprocess

from bench.card.peers import NotRunError
from bench.card.settings import BUILD, ROOT, Record, Settings


def measure(_: Settings) -> Record:
    done = subprocess.run(
        [ROOT / "bench/device_instructions", ROOT / "examples/kepler.dsl", "--arch", "sm_90"],
        env=os.environ | {"KERNELC": f"{BUILD}/bin/kernelc"},
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        raise NotRunError("`bench/device_instructions` failed; it needs NVRTC, ptxas and nvdisasm")
    kernels = {
        name: {"registers": int(registers), "local_bytes": sum(map(int, re.findall(r"(\d+) bytes", rest)))}
        for name, registers, rest in re.findall(
            r"^(kernelc_\w+): (\d+) registers(.*)", done.stdout, re.MULTILINE
        )
    }
    ptx = subprocess.check_output(
        [BUILD / "bin/kernelc", "emit", "--as", "ptx", ROOT / "examples/kepler.dsl"], text=True
    )
    return {
        "versions": {"NVRTC": re.findall(r"release ([\d.]+)", ptx)[0]},
        "rounds": 1,
        "fp64_instructions": int(re.findall(r"FP64 instructions in a step for sm_90: (\d+)", done.stdout)[0]),
        "kernels": kernels,
    }
