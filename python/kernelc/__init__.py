"""Compiles a model or kernel for one sample, and runs it on many."""

from kernelc._errors import CompileError, Diagnostic, Error, FailedSamplesWarning, ModelWarning
from kernelc._model import Model, PreparedRun, compile, load
from kernelc._native import version as _version
from kernelc._results import Report, Results, Status
from kernelc._variable import Variable

__version__: str = _version()

__all__ = [
    "CompileError",
    "Diagnostic",
    "Error",
    "FailedSamplesWarning",
    "Model",
    "ModelWarning",
    "PreparedRun",
    "Report",
    "Results",
    "Status",
    "Variable",
    "compile",
    "load",
]
