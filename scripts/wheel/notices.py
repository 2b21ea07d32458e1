"""Gathers the licences of what a wheel holds, from the packages that it was built from."""

import importlib.metadata
import json
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Linked statically, or made of headers. Shared libraries are found by their files.
COMPILED_IN = {"llvmdev", "clangdev", "lld", "cli11", "fmt", "nlohmann_json", "tomlplusplus"}
FROM_DEBIAN = ("libcsv.", "libsbml.", "libsleef.")
COMMON_LICENCES = Path("/usr/share/common-licenses")

INTRODUCTION = """\
This wheel holds the software below. Each has a folder here with its notices.
Its source, with any patches, is published by the distribution that is named, under that name and version.
The shared libraries lie in kernelc/lib. They are unchanged but for their names, search paths and
debugging symbols, and you may replace them. libSBML is linked from its static library, with libstdc++.

"""


@dataclass(frozen=True)
class Notice:
    name: str
    version: str
    licence: str
    distribution: str
    files: list[Path]


def of_conda(record: dict[str, Any], prefix: Path) -> Notice:
    folder = Path(record["extracted_package_dir"], "info/licenses")
    files = [file for file in folder.rglob("*") if file.is_file()]
    if "GCC-exception" in record["license"]:
        files.append(prefix / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION")
    # These packages give only the permissions that they add to the GPL.
    if "GPL-3.0" in record["license"]:
        files.append(COMMON_LICENCES / "GPL-3")
    return Notice(record["name"], record["version"], record["license"], "conda-forge", files)


def of_debian(name: str, licence: str, *more: Path) -> Notice:
    version = subprocess.check_output(["dpkg-query", "--show", "--showformat=${Version}", name], text=True)
    return Notice(name, version, licence, "Debian", [Path("/usr/share/doc", name, "copyright"), *more])


def of_nanobind() -> Notice:
    package = importlib.metadata.distribution("nanobind")
    # The hash map that it carries has its notice at the top of its source.
    files = [
        Path(file.locate()) for file in package.files or [] if re.search("LICENSE|robin_map.h", file.name)
    ]
    return Notice("nanobind", package.version, "BSD-3-Clause AND MIT", "PyPI", files)


def gather(prefix: Path, libraries: Iterable[Path]) -> list[Notice]:
    """For a build in that conda environment, from which those libraries were bundled."""
    notices = [
        of_debian("libcsv3", "LGPL-2.1-or-later", COMMON_LICENCES / "LGPL-2.1"),
        of_debian("librandom123-dev", "BSD-3-Clause"),
        of_debian("libsbml5-dev", "LGPL-2.1-or-later", COMMON_LICENCES / "LGPL-2.1"),
        of_debian("libsleef3", "BSL-1.0"),
        of_nanobind(),
    ]
    unowned = {
        str(file.resolve().relative_to(prefix)) for file in libraries if not file.name.startswith(FROM_DEBIAN)
    }
    for file in prefix.glob("conda-meta/*.json"):
        record = json.loads(file.read_text())
        name = record["name"]
        if name in COMPILED_IN or name.startswith("libstdcxx-devel") or unowned & set(record["files"]):
            notices.append(of_conda(record, prefix))
            unowned -= set(record["files"])
    if lacking := [*unowned, *(notice.name for notice in notices if not notice.files)]:
        raise SystemExit(f"no licence was found for {', '.join(lacking)}")
    return sorted(notices, key=lambda notice: notice.name)


def write(notices: list[Notice], folder: Path) -> None:
    index = INTRODUCTION
    for notice in notices:
        (folder / notice.name).mkdir(parents=True)
        for file in notice.files:
            shutil.copyfile(file, folder / notice.name / file.name)
        index += f"{notice.name} {notice.version}, from {notice.distribution}: {notice.licence}\n"
    (folder / "README.txt").write_text(index)
