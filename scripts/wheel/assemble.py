"""Makes one manylinux wheel of the plain wheels for each Python. Run it where they were built."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.wheel import libraries, notices

GLIBC_MINOR = 28
MOST_BYTES = 80_000_000


def run_tool(*arguments: str | Path) -> str:
    return subprocess.check_output([sys.executable, "-m", *arguments], text=True)


def unpack(wheel: Path, scratch: Path) -> Path:
    run_tool("wheel", "unpack", wheel, "--dest", scratch / wheel.stem)
    return next((scratch / wheel.stem).iterdir())


def pack(tree: Path, scratch: Path) -> Path:
    run_tool("wheel", "pack", tree, "--dest-dir", scratch)
    tags = ["--python-tag=cp311", "--abi-tag=abi3", f"--platform-tag=manylinux_2_{GLIBC_MINOR}_x86_64"]
    return scratch / run_tool("wheel", "tags", "--remove", *tags, next(scratch.glob("*.whl"))).strip()


def require_fit(wheel: Path) -> None:
    audit = run_tool("auditwheel", "show", wheel)
    print(audit)
    tag = re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)_x86_64"', audit)
    if not tag or int(tag[1]) > GLIBC_MINOR:
        raise SystemExit("auditwheel does not agree with the wheel's tag")
    if wheel.stat().st_size >= MOST_BYTES:
        raise SystemExit(f"the wheel has {wheel.stat().st_size:,} bytes, but must have under {MOST_BYTES:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stable", type=Path, help="the wheel for the stable ABI")
    parser.add_argument("earlier", type=Path, help="the wheel for Python 3.11")
    parser.add_argument("--into", type=Path, required=True)
    options = parser.parse_args()
    prefix = Path(sys.prefix).resolve()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tree = unpack(options.stable, scratch)
        shutil.copy(next(unpack(options.earlier, scratch).glob("kernelc/_native.*.so")), tree / "kernelc")
        bundled = libraries.bundle(tree / "kernelc", prefix / "lib")
        notices.write(notices.gather(prefix, bundled), next(tree.glob("*.dist-info")) / "licenses")
        wheel = pack(tree, scratch)
        require_fit(wheel)
        options.into.mkdir(exist_ok=True)
        made = Path(shutil.move(wheel, options.into / wheel.name))
    print(f"Made {made}, {made.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
