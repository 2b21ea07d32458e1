"""Arrays on the stand-in GPU, offered as PyTorch, CuPy and JAX offer theirs."""

import ctypes
from ctypes import c_int, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest

import kernelc

CUDA = 2


class Driver:
    def __init__(self, library):
        self._library = ctypes.CDLL(library)
        self("cuInit", c_int(0))
        self("cuCtxPushCurrent", self.make("cuDevicePrimaryCtxRetain", c_int(0)))
        self.stream = self.make("cuStreamCreate", c_int(1))

    def __call__(self, name, *arguments):
        function = c_void_p()
        self._library.cuGetProcAddress_v2(name.encode(), ctypes.byref(function), 12040, c_uint64(1), None)
        assert ctypes.CFUNCTYPE(c_int, *map(type, arguments))(function.value)(*arguments) == 0, name

    def make(self, name, *arguments):
        made = c_void_p()
        self(name, ctypes.pointer(made), *arguments)
        return made


class GpuArray:
    """Its values are only queued on the driver's stream, so a run that does not wait for that fails."""

    def __init__(self, driver, values):
        self._driver = driver
        self._layout = values.copy(order="K")
        self._bytes = c_size_t(values.nbytes)
        self._address = driver.make("cuMemAlloc", self._bytes)
        self._pinned = driver.make("cuMemHostAlloc", self._bytes, c_int(0))
        ctypes.memmove(self._pinned, self._layout.ctypes.data, values.nbytes)
        driver("cuMemcpyHtoDAsync", self._address, self._pinned, self._bytes, driver.stream)

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, stream):
        if stream != self._driver.stream.value:
            written = self._driver.make("cuEventCreate", c_int(0))
            self._driver("cuEventRecord", written, self._driver.stream)
            self._driver("cuStreamWaitEvent", c_void_p(stream), written, c_int(0))
        # NumPy's capsule, with the first two fields of its DLTensor changed: the data and the device.
        capsule = self._layout.__dlpack__()
        unwrap = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        c_void_p.from_address(tensor).value = self._address.value
        c_int.from_address(tensor + 8).value = CUDA
        return capsule

    def tolist(self):
        self._driver("cuMemcpyDtoHAsync", self._pinned, self._address, self._bytes, self._driver.stream)
        self._driver("cuStreamSynchronize", self._driver.stream)
        ctypes.memmove(self._layout.ctypes.data, self._pinned, self._layout.nbytes)
        return self._layout.tolist()


@pytest.fixture
def driver(stand_in):
    return Driver(stand_in)


@pytest.fixture
def model(driver):
    return kernelc.compile("kernel k { param r[2]; output y = r[0] + 10 * r[1] }")


ROWS = np.array([[1.0, 2], [3, 4], [5, 6]])


@pytest.mark.parametrize("values", [ROWS, np.asfortranarray(ROWS), ROWS.astype(np.int32)])
def test_inputs_on_the_gpu_run_there(driver, model, values):
    results = model.run({"r": GpuArray(driver, values)})
    assert results["y"].tolist() == [21, 43, 65]
    assert results.report.device == "cuda"


def test_results_stay_on_the_gpu_and_follow_the_callers_stream(driver, model):
    y = GpuArray(driver, np.zeros(3))
    results = model.run({"r": GpuArray(driver, ROWS)}, out={"y": y}, stream=driver.stream.value)
    assert results["y"] is y
    assert y.tolist() == [21, 43, 65]


def test_a_type_that_cannot_be_read_is_refused(driver, model):
    with pytest.raises(kernelc.Error, match="convert it first"):
        model.run({"r": GpuArray(driver, ROWS.astype(np.float16))})
