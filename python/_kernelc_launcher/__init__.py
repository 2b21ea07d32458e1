"""Starts the `kernelc` command. This lies outside the package, to spare the command the import of NumPy."""

import os
import signal
import sys


def python_path() -> bytes:
    """Where NVIDIA's wheels may be. pip does not put one beside kernelc if another of these has it."""
    return b":".join(os.fsencode(folder) for folder in sys.path if isinstance(folder, str))


def main() -> None:
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.environb.setdefault(b"KERNELC_PYTHON_PATH", python_path())
    packages = os.path.dirname(os.path.dirname(__file__))
    os.execv(os.path.join(packages, "kernelc", "bin", "kernelc"), ["kernelc", *sys.argv[1:]])
