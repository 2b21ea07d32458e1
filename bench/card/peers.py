"""Installs each peer on its own, so that one which cannot be had does not stop the rest."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from bench.card.machine import compiler_version
from bench.card.settings import ROOT, SCRATCH

FROM_PYPI = {
    "eagle": ["raptor-eagle==0.7.*", "raptor-hawk==0.7.*"],
    "Numba": ["numba==0.68.*"],
    "JAX": ["jax==0.10.*"],
    "Diffrax": ["diffrax==0.7.*", "jax==0.10.*"],
    "optimistix": ["optimistix==0.1.*", "jax==0.10.*"],
    "Warp": ["warp-lang==1.20.*"],
    "heyoka": ["heyoka==7.*"],
    "JiTCDDE": ["jitcdde==1.8.*"],
    "libRoadRunner": ["libroadrunner==2.12.*"],
    "SAX": ["sax==0.18.2", "jax==0.9.*"],
    "NumPy": ["numpy==2.4.*"],
    "SciPy": ["scipy==1.17.*"],
}
# SAX needs an older JAX than the others.
OWN_ENVIRONMENTS = {"SAX": ROOT / "build/bench-python-sax"}
# Their builds depend on the GPU's driver, so the user installs them.
MODULE_OF_GPU_PEER = {"CuPy": "cupy", "PyTorch": "torch"}
RXODE2_VERSION = "5.0.1"


class NotRunError(Exception):
    """Its text goes on the page as the reason."""


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdout=sys.stderr).returncode == 0


def python_for(peers: Sequence[str]) -> Path:
    own = [OWN_ENVIRONMENTS[peer] / "bin/python" for peer in peers if peer in OWN_ENVIRONMENTS]
    return own[0] if own else Path(sys.executable)


@cache
def version_of(peer: str) -> str:
    """Installs the peer if it is missing."""
    if peer == "kernelc":
        return subprocess.check_output(
            [sys.executable, "-c", "import kernelc; print(kernelc.__version__)"], text=True
        ).strip()
    if peer == "g++":
        if not shutil.which("g++"):
            raise NotRunError("g++ is not installed")
        return compiler_version("g++")
    if peer == "hawk's g++":
        return compiler_version(hawk_compiler())
    if peer == "Boost":
        return boost_version()
    if peer == "cminpack":
        return cminpack_version()
    if peer == "SUNDIALS":
        return sundials_version()
    if peer == "rxode2":
        rxode2_environment()
        return RXODE2_VERSION
    if peer in MODULE_OF_GPU_PEER:
        module = MODULE_OF_GPU_PEER[peer]
        return installed_version(peer, importlib.metadata.packages_distributions().get(module, [module])[0])
    package = FROM_PYPI[peer][0].partition("=")[0]
    if os.environ.get("KERNELC_PYTHON") and peer not in OWN_ENVIRONMENTS:
        return installed_version(peer, package)
    folder = OWN_ENVIRONMENTS.get(peer, sys.prefix)
    if not succeeds(ROOT / "scripts/install-python-packages", folder, *FROM_PYPI[peer]):
        raise NotRunError(f"pip could not install {' and '.join(FROM_PYPI[peer])}")
    query = f"import importlib.metadata; print(importlib.metadata.version({package!r}))"
    return subprocess.check_output([python_for([peer]), "-c", query], text=True).strip()


def installed_version(peer: str, package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        raise NotRunError(f"{peer} is not installed") from None


def boost_version() -> str:
    header = Path("/usr/include/boost/version.hpp")
    if not header.exists() and not succeeds(ROOT / "scripts/install-packages", "libboost-dev"):
        raise NotRunError("libboost-dev could not be installed")
    return str(re.findall(r'define BOOST_LIB_VERSION "(\w+)"', header.read_text())[0]).replace("_", ".")


def cminpack_version() -> str:
    if not Path("/usr/include/cminpack-1").exists() and not succeeds(
        ROOT / "scripts/install-packages", "libcminpack-dev"
    ):
        raise NotRunError("libcminpack-dev could not be installed")
    return subprocess.check_output(["pkg-config", "--modversion", "cminpack"], text=True).strip()


def sundials_folder() -> Path | None:
    """conda-forge's, since Debian 12 compiles SUNDIALS without optimisation."""
    return from_conda_forge("sundials=6.4.1")


def sundials_version() -> str:
    folder = sundials_folder()
    header = (folder or Path("/usr")) / "include/sundials/sundials_config.h"
    if not header.exists() and not succeeds(ROOT / "scripts/install-packages", "libsundials-dev"):
        raise NotRunError("libsundials-dev could not be installed")
    version = re.findall(r'define SUNDIALS_VERSION "(.+)"', header.read_text())[0]
    return f"{version} from {'conda-forge' if folder else 'the system'}"


@cache
def hawk_compiler() -> str:
    """Only GCC 14.3 and later vectorise a long hawk kernel, which makes it three times as fast."""
    if tuple(map(int, version_of("g++").split("."))) >= (14, 3):
        return "g++"
    folder = from_conda_forge("gxx=15")
    return str(folder / "bin/g++") if folder else "g++"


def from_conda_forge(package: str) -> Path | None:
    """The folder that it is installed in. It needs micromamba, which the card does not install."""
    folder = ROOT / "build/bench-conda" / package.replace("=", "-")
    if not folder.exists() and shutil.which("micromamba"):
        create = "micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"
        if not succeeds(*create, "--prefix", folder, package):
            shutil.rmtree(folder, ignore_errors=True)
    return folder if folder.exists() else None


def rxode2_environment() -> dict[str, str]:
    """R finds the compiler that came with it on the path."""
    if not (folder := from_conda_forge(f"r-rxode2={RXODE2_VERSION}")):
        raise NotRunError("micromamba is missing, or could not install rxode2")
    return {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


def hawk_environment(isa: str | None) -> dict[str, str]:
    """hawk has no option for the instruction set, so a script adds flags after its own."""
    if isa != "avx2":
        return {"HAWK_CXX": hawk_compiler()}
    script = SCRATCH / "g++-avx2"
    script.write_text(f'#!/bin/sh\nexec "{hawk_compiler()}" "$@" -mno-avx512f -mprefer-vector-width=256\n')
    script.chmod(0o755)
    return {"HAWK_CXX": str(script)}
