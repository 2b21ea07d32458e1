"""What the card runs on."""

import ctypes
import platform
import subprocess
from pathlib import Path

ISA_NAMES = {"avx512": "AVX-512", "avx2": "AVX2"}


def cpu_facts() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    return {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in first.splitlines())
    }


def instruction_sets() -> list[str]:
    """Those of `ISA_NAMES` that the CPU has, the widest first."""
    flags = cpu_facts().get("flags", "").split()
    return [isa for isa, flag in (("avx512", "avx512dq"), ("avx2", "avx2")) if flag in flags]


def cpu_name() -> str:
    facts = cpu_facts()
    if "model name" not in facts:
        return platform.machine()
    kind = ", a virtual machine" if "hypervisor" in facts["flags"].split() else ""
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']}{kind})"


def gpu_name() -> str | None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    name = ctypes.create_string_buffer(256)
    return None if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0) else name.value.decode()


def compiler_version(compiler: str) -> str:
    return subprocess.check_output([compiler, "-dumpfullversion", "-dumpversion"], text=True).strip()
