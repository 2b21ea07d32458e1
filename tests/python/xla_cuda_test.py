"""The handler for XLA's CUDA platform, on the stand-in GPU. The test plays XLA's part."""

import ctypes
from ctypes import c_char_p, c_int64, c_void_p

import numpy as np

import kernelc
from kernelc import _native
from kernelc._layer import Layer
from tests.python.dlpack_test import Driver, GpuArray, content_of

EXECUTE = 3
TEXT = 4
ELEMENTS = {"float64": 12, "uint8": 6}
Function = ctypes.CFUNCTYPE(c_void_p, c_void_p)


class Xla:
    """Each field of its structures takes one word here. They start with a size and an extension."""

    def __init__(self, stream):
        self._held = []
        self._stream = stream
        self.failure = None
        # The version takes three words, and then come the functions.
        self._api = self._words(
            *[0] * 6, self._function(self._fail), 0, 0, 0, self._function(self._get_stream)
        )

    def _words(self, *words):
        self._held.append((c_int64 * len(words))(*words))
        return ctypes.addressof(self._held[-1])

    def _function(self, method):
        self._held.append(Function(method))
        return ctypes.cast(self._held[-1], c_void_p).value

    def _fail(self, arguments):
        self.failure = c_char_p.from_address(arguments + 16).value.decode()
        return 1

    def _get_stream(self, arguments):
        c_void_p.from_address(arguments + 24).value = self._stream

    def _buffers(self, arrays):
        buffers = [
            self._words(0, 0, ELEMENTS[a.dtype.name], address.value, a.ndim, self._words(*a.shape))
            for a, address in ((each._layout, each._address) for each in arrays)
        ]
        return 0, 0, len(buffers), 0, self._words(*buffers)

    def execute(self, key, operands, results):
        text = ctypes.create_string_buffer(key.encode())
        attributes = 0, 0, 1, self._words(TEXT), 0, self._words(self._words(ctypes.addressof(text), len(key)))
        buffers = *self._buffers(operands), *self._buffers(results)
        handler = Function(content_of(_native.xla_handler(True), None))
        return handler(self._words(0, 0, self._api, 0, EXECUTE, *buffers, *attributes))


def test_a_run_and_a_gradient_follow_the_stream(stand_in):
    model = kernelc.compile("kernel line { param x; param a; output y = a * x * x }")
    call = Layer(model, "y", {}).call((("a", ()), ("x", (3,))))
    driver = Driver(stand_in)
    xla = Xla(driver.stream.value)

    def on_gpu(*arrays):
        return [GpuArray(driver, np.array(each)) for each in arrays]

    run = _native.xla_call("run", call.model, call.request({}), ["a", "x"], [], ["y", "status"])
    results = on_gpu(np.zeros(3), np.ones(3, np.uint8))
    assert not xla.execute("run", on_gpu(2.0, [1.0, 2.0, 3.0]), results), xla.failure
    assert [each.tolist() for each in results] == [[2, 8, 18], [0, 0, 0]]

    gradient = _native.xla_call("gradient", call.model, call.request({}), ["a", "x"], ["y"], ["a", "x"])
    results = on_gpu(0.0, np.zeros(3))
    assert not xla.execute("gradient", on_gpu(2.0, [1.0, 2.0, 3.0], [1.0, 1.0, -1.0]), results), xla.failure
    assert [each.tolist() for each in results] == [-4, [4, 8, -12]]

    del run, gradient
    assert xla.execute("run", [], [])
    assert "not in this process" in xla.failure
