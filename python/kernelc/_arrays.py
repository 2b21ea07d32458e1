"""Turns what a user gives into arrays that the library can read or write."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error
from kernelc._numbers import as_numbers, can_be_masked, on_host

_DLPACK_HOST = (1, 3)
_DLPACK_CUDA = (2, 13)
_LEGACY_STREAM = 1
_LIBRARY_TYPES = {np.dtype(code) for code in "?bBhHiIlLqQfdFD"}


@dataclass(frozen=True)
class Staged:
    """A copy of an array whose type, layout or mask the library does not know."""

    name: str
    source: NDArray[Any]
    takes_ints: bool
    copy: NDArray[Any]

    def refresh(self) -> None:
        values = as_numbers(self.name, self.source, self.takes_ints)
        if not np.can_cast(values.dtype, self.copy.dtype, "same_kind"):
            raise Error(f"`{self.name}` held {self.copy.dtype} when it was prepared; prepare again")
        np.copyto(self.copy, values)


def is_on_gpu(value: Any) -> bool:
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack_device__"):
        return False
    return value.__dlpack_device__()[0] not in _DLPACK_HOST


def _on_gpu(name: str, value: Any, stream: int | None) -> object | None:
    """Its DLPack capsule, or None if it is on the host. Its library makes `stream` wait for its values."""
    if not is_on_gpu(value):
        return None
    if value.__dlpack_device__()[0] not in _DLPACK_CUDA:
        raise Error(f"`{name}` is on a device that is neither the host nor an NVIDIA GPU")
    capsule: object = value.__dlpack__(stream=stream or _LEGACY_STREAM)
    return capsule


def _is_readable(array: NDArray[Any]) -> bool:
    return array.dtype in _LIBRARY_TYPES and all(stride % array.itemsize == 0 for stride in array.strides)


def as_input(name: str, value: Any, takes_ints: bool, stream: int | None, staged: list[Staged]) -> object:
    if (capsule := _on_gpu(name, value, stream)) is not None:
        return capsule
    if isinstance(value, list | tuple):
        value = as_numbers(name, value, takes_ints)
    array = value if can_be_masked(value) else on_host(name, value)
    if hasattr(value, "to_numpy"):
        # Whether it shares memory with a table is up to pandas, and can change.
        array = array.copy()
    if _is_readable(array) and not can_be_masked(array):
        return array
    values = as_numbers(name, array, takes_ints)
    dtype = values.dtype.newbyteorder("=")
    if dtype not in _LIBRARY_TYPES:
        dtype = np.dtype(np.complex128 if dtype.kind == "c" else np.float64)
    staged.append(Staged(name, array, takes_ints, np.array(values, dtype, order="C")))
    return staged[-1].copy


def as_output(name: str, value: Any, stream: int | None) -> object:
    if (capsule := _on_gpu(name, value, stream)) is not None:
        return capsule
    is_array = isinstance(value, np.ndarray) or hasattr(value, "__dlpack__")
    array = on_host(name, value) if is_array else None
    if array is None or not array.flags.writeable or not _is_readable(array):
        raise Error(f"the room for the result `{name}` must be a writable array of that result's type")
    return array
