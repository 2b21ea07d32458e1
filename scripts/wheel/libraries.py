"""Puts the shared libraries that a wheel needs into it.

`auditwheel repair` would miss libgomp, which is opened and not linked, and leave zlib to the system.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

OF_THE_SYSTEM = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|gcc_s))\.so\.\d+")


def patchelf(*arguments: str | Path) -> list[str]:
    return subprocess.check_output(["patchelf", *arguments], text=True).split()


def is_elf(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def private_name(name: str) -> str:
    """The loader knows a library by its name, so other packages' copies and ours must not share one."""
    return name.replace(".so", "-kernelc.so", 1)


def bundle(package: Path, source: Path) -> list[Path]:
    """Copies from the folder `source` into the package's lib/. Gives the originals."""
    folder = package / "lib"
    own = {file.name for file in folder.iterdir()}
    waiting = [file for file in package.rglob("*") if is_elf(file)]
    originals = []

    def add(name: str) -> None:
        copy = folder / private_name(name)
        if copy.exists():
            return
        if name.startswith("libstdc++"):
            raise SystemExit("a library needs libstdc++, which would then be in the process twice")
        originals.append(source / name)
        subprocess.run(["llvm-strip", "--strip-unneeded", source / name, "-o", copy], check=True)
        shutil.copymode(source / name, copy)
        patchelf("--set-soname", copy.name, copy)
        waiting.append(copy)

    add("libgomp.so.1")
    while waiting:
        file = waiting.pop()
        for name in patchelf("--print-needed", file):
            if name not in own and not OF_THE_SYSTEM.fullmatch(name):
                add(name)
                patchelf("--replace-needed", name, private_name(name), file)
        # Unlike a RUNPATH, an RPATH comes before the user's LD_LIBRARY_PATH.
        patchelf("--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, file.parent)}", file)
    return originals
