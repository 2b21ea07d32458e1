"""Robertson's reactions beside SUNDIALS CVODE, which bench/robertson_bench.cpp times."""

import json
import os
import subprocess

from bench.card.arms.native import OPTIONS
from bench.card.peers import NotRunError, sundials_folder
from bench.card.settings import BUILD, ROOT, SCRATCH, Record, Settings


def with_optimised_sundials() -> dict[str, str]:
    """conda-forge's build has other index types, so the peer is built again for it. Gives the environment
    that makes the program load that, or none."""
    if not (folder := sundials_folder()):
        return {}
    command = ["g++", *OPTIONS, "-shared", "-fPIC", f"-I{ROOT}", f"-I{folder}/include"]
    command += [f"{ROOT}/bench/robertson_cvode.cpp", f"{folder}/lib/libsundials_cvode.so"]
    subprocess.run(
        [*command, f"-Wl,-rpath,{folder}/lib", "-o", SCRATCH / "librobertson_cvode.so"], check=True
    )
    return {"LD_LIBRARY_PATH": str(SCRATCH)}


def measure(settings: Settings) -> Record:
    program = BUILD / "bench/robertson_bench"
    if not program.exists():
        raise NotRunError("SUNDIALS is not installed")
    command = [str(program), f"--rounds={settings.rounds}", f"--threads={settings.threads}"]
    if settings.quick:
        command += ["--samples=64", "--errors=1e-4"]
    environment = with_optimised_sundials()
    record: Record = json.loads(subprocess.check_output(command, env=os.environ | environment))
    record["versions"]["SUNDIALS"] += " from conda-forge" if environment else " from the system"
    return record
