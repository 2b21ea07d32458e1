"""Compiles a model or kernel for one sample, and runs it on many."""

import importlib as _importlib
import typing as _typing

from _kernelc_launcher import python_path as _python_path
from kernelc._errors import CompileError, Diagnostic, Error, FailedSamplesWarning, ModelWarning
from kernelc._model import Model, PreparedRun, compile, load, study
from kernelc._native import set_python_path as _set_python_path
from kernelc._native import version as _version
from kernelc._report import Report, Status
from kernelc._results import Plot, Results
from kernelc._sensitivity import Sensitivity
from kernelc._tools import build, cache_clear, cache_info, check, emit, import_sbml, info
from kernelc._variable import Variable

__version__: str = _version()
_set_python_path(_python_path())

# Hidden from type checkers, which would take any name for an attribute.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """These modules import their libraries, so they wait until they are used."""
        if name in ("jax", "torch"):
            return _importlib.import_module(f"kernelc.{name}")
        raise AttributeError(f"module 'kernelc' has no attribute {name!r}")


__all__ = [
    "CompileError",
    "Diagnostic",
    "Error",
    "FailedSamplesWarning",
    "Model",
    "ModelWarning",
    "Plot",
    "PreparedRun",
    "Report",
    "Results",
    "Sensitivity",
    "Status",
    "Variable",
    "build",
    "cache_clear",
    "cache_info",
    "check",
    "compile",
    "emit",
    "import_sbml",
    "info",
    "load",
    "study",
]
