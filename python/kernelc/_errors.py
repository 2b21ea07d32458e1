import re
import sys
import warnings
from dataclasses import dataclass

_HEADLINE = re.compile(r"^(?! *\d* \| )(.*?):(\d+):(\d+): (error|warning): (.*) \[([\w-]+)\]$", re.MULTILINE)


class Error(Exception):
    """A fault in a model, an input or the environment."""


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    column: int
    severity: str
    code: str
    message: str


class CompileError(Error):
    """A model that does not compile. Its text is the diagnostics, with their lines and hints."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [
            Diagnostic(file, int(line), int(column), severity, code, message)
            for file, line, column, severity, message, code in _HEADLINE.findall(str(self))
        ]


class ModelWarning(UserWarning):
    """The compiler's warnings, a column that is not an input, or a GPU that could not be used."""


class FailedSamplesWarning(UserWarning):
    """Some samples failed. The result `status` says which, and how."""


def warn(message: str, category: type[Warning] = ModelWarning) -> None:
    """Blames the line that called into this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
