"""Keeps a run's inputs for its plots and replays, although the caller may go on to change the arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error

# Copying runs at some GB a second, so these add little to any run.
_BYTES_ALWAYS_COPIED = 1 << 14
_BYTES_COPIED_FOR_A_SECOND = 100e6
_BYTES_COPIED_FOR_A_FAILURE = 64 << 20
_ELEMENTS_COMPARED = 256


def _some_elements(array: NDArray[Any]) -> bytes:
    return array.flat[:: 1 + array.size // _ELEMENTS_COMPARED].tobytes()


class Snapshot:
    """Copies what is cheap beside the run. Of a larger array it notes some elements, to see a change."""

    def __init__(self, inputs: Mapping[str, Any], seconds: float, has_failed: bool) -> None:
        most = max(
            _BYTES_COPIED_FOR_A_FAILURE if has_failed else _BYTES_ALWAYS_COPIED,
            seconds * _BYTES_COPIED_FOR_A_SECOND,
        )
        self._inputs = dict(inputs)
        self._noted: dict[str, bytes] = {}
        for name, array in inputs.items():
            if not isinstance(array, np.ndarray):
                continue
            if array.nbytes <= min(most, _BYTES_COPIED_FOR_A_FAILURE):
                self._inputs[name] = array.copy()
            else:
                self._noted[name] = _some_elements(array)

    def inputs(self) -> Mapping[str, Any]:
        for name, noted in self._noted.items():
            if _some_elements(self._inputs[name]) != noted:
                raise Error(f"the array of `{name}` has changed since the run, and was too large to copy")
        return self._inputs
