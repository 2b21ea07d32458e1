"""Turns lists and arrays of any objects into arrays of numbers, and loses nothing on the way."""

import cmath
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelc._errors import Error


def can_be_masked(value: Any) -> bool:
    # Naming `np.ma` would import it, which takes longer than all the rest of a warm start.
    masked_arrays = sys.modules.get("numpy.ma")
    return masked_arrays is not None and isinstance(value, masked_arrays.MaskedArray)


def _has_masked(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_has_masked(part) for part in value if not isinstance(part, float | int))
    return can_be_masked(value) and bool(np.ma.is_masked(value))


def on_host(name: str, value: Any, dtype: type | None = None) -> NDArray[Any]:
    if _has_masked(value):
        raise Error(f"`{name}` has masked elements; fill them or leave those samples out")
    try:
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return np.from_dlpack(value)
        return np.asarray(value, dtype)
    except ValueError as error:
        raise Error(f"`{name}` is not an array of numbers: {error}") from None


def _as_complex(name: str, element: Any) -> complex:
    try:
        if not isinstance(element, str | bytes):
            return complex(element)
    except OverflowError:
        raise Error(f"`{name}` holds a number that is too large") from None
    except TypeError:
        pass
    raise Error(f"`{name}` takes numbers, but holds {element!r}")


def _as_int(name: str, element: Any) -> int:
    if cmath.isfinite(_as_complex(name, element)):
        whole = int(getattr(element, "real", element))
        if whole == element and -(2**63) <= whole < 2**63:
            return whole
    raise Error(f"`{name}` takes whole numbers, but holds {element!r}")


def as_numbers(name: str, value: Any, takes_ints: bool) -> NDArray[Any]:
    array = on_host(name, value)
    if array.dtype == object and array.size > 0:
        value = array.tolist()
        array = on_host(name, value)
    if array.dtype.kind not in "biufcO":
        raise Error(f"`{name}` takes numbers, but holds {array.dtype}")
    # A float64 would round the large ones.
    is_promoted = array.dtype.kind in "fc" and isinstance(value, list | tuple)
    if takes_ints and (is_promoted or array.dtype.char in "gGO"):
        exact = on_host(name, value, object) if is_promoted else array
        return np.array([_as_int(name, each) for each in exact.flat], np.int64).reshape(array.shape)
    if array.dtype == object:
        # Fractions, decimals and huge integers are left, unless it is something else altogether.
        array = np.array([_as_complex(name, each) for each in array.flat], complex).reshape(array.shape)
        return array if array.imag.any() else array.real
    return array
