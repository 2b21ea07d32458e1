"""Compiles a model or kernel for one sample, and runs it on many."""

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
