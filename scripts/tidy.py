"""Usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy on those of the files that the build compiles, in the build's units. A unit's files are
joined into one, and not included, because some checks look only at the main file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]


@dataclass
class Unit:
    files: list[Path]
    flags: list[str]
    folder: str


def files_of(source: Path) -> list[Path]:
    included = re.findall(r'^#include "(/.*\.cpp)"$', source.read_text(), re.MULTILINE)
    return [Path(file).resolve() for file in included or [source]]


def units_of(build: Path, wanted: set[Path]) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        # A generated file may not have been made yet.
        files = [file for file in files_of(source) if file in wanted] if source.exists() else []
        if files:
            wanted = wanted - set(files)
            words = shlex.split(entry["command"])
            units.append(Unit(files, words[1 : words.index("-o")], entry["directory"]))
    return units


def check(unit: Unit, more_flags: list[str]) -> bool:
    lines = [
        (f"{file}:{number}", text)
        for file in unit.files
        for number, text in enumerate(file.read_bytes().splitlines(), 1)
    ]
    with tempfile.NamedTemporaryFile(suffix=unit.files[0].suffix) as joined:
        joined.write(b"".join(text + b"\n" for _, text in lines))
        joined.flush()
        command = ["clang-tidy-22", "--quiet", f"--config-file={TOP}/.clang-tidy", joined.name, "--"]
        command += [*unit.flags, f"-iquote{unit.files[0].parent}", *more_flags]
        done = subprocess.run(
            command, cwd=unit.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
    report = re.sub(rf"{re.escape(joined.name)}:(\d+)", lambda at: lines[int(at[1]) - 1][0], done.stdout)
    # The margin's numbers are those of the joined file.
    sys.stdout.write(re.sub(r"^ *\d* \|", "  |", report, flags=re.MULTILINE))
    return done.returncode == 0


def main() -> int:
    units = units_of(Path(sys.argv[1]), {Path(file).resolve() for file in sys.argv[2:]})
    units.sort(key=lambda unit: -sum(file.stat().st_size for file in unit.files))
    print(f"clang-tidy: {sum(len(unit.files) for unit in units)} files in {len(units)} units", flush=True)
    resources = subprocess.check_output(["clang-19", "-print-resource-dir"], text=True).strip()
    # Release 22 leaves system headers alone, which makes it three times as fast as 19, but has no omp.h.
    # Without carets, Clang does not print its count of the warnings that it hid in system headers.
    more_flags = [f"-idirafter{resources}/include", "-fno-caret-diagnostics"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda unit: check(unit, more_flags), units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
