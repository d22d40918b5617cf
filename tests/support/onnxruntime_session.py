"""The bundled ONNX Runtime from Python, through its C API, for tensors of plain types."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np
from onnx import helper

API_VERSION = 16
# Positions in OrtApi, which only ever grows at its end.
GET_ERROR_MESSAGE = 2
CREATE_ENV = 3
CREATE_SESSION_FROM_ARRAY = 8
RUN = 9
CREATE_SESSION_OPTIONS = 10
SET_GRAPH_OPTIMIZATION_LEVEL = 23
SET_INTRA_OP_THREADS = 24
CREATE_TENSOR_WITH_DATA = 49
GET_TENSOR_DATA = 51
GET_ELEMENT_TYPE = 60
GET_DIMENSIONS_COUNT = 61
GET_DIMENSIONS = 62
GET_TYPE_AND_SHAPE = 65
CREATE_CPU_MEMORY_INFO = 69
RELEASE_STATUS = 93
RELEASE_SESSION = 95
RELEASE_VALUE = 96
RELEASE_TYPE_AND_SHAPE = 99
LOG_ONLY_FATAL = 4

Table = ctypes.POINTER(c_void_p)
Function = ctypes.CFUNCTYPE(c_void_p)


class Runtime:
    def __init__(self, library):
        self.library = ctypes.CDLL(str(library))
        self.library.OrtGetApiBase.restype = Table
        get_api = Function(self.library.OrtGetApiBase()[0])
        self.api = ctypes.cast(get_api(API_VERSION), Table)
        self.env = self.get(CREATE_ENV, LOG_ONLY_FATAL, b"mutants")
        self.memory = self.get(CREATE_CPU_MEMORY_INFO, 0, 0)
        self.options = self.get(CREATE_SESSION_OPTIONS)
        self.check(SET_INTRA_OP_THREADS, self.options, 1)
        self.check(SET_GRAPH_OPTIMIZATION_LEVEL, self.options, 0)

    def call(self, function, *arguments):
        return Function(self.api[function])(*arguments)

    def check(self, function, *arguments):
        if status := self.call(function, *arguments):
            message = ctypes.string_at(self.call(GET_ERROR_MESSAGE, c_void_p(status)))
            self.call(RELEASE_STATUS, c_void_p(status))
            raise RuntimeError(message.decode(errors="replace"))

    def get(self, function, *arguments, kind=c_void_p):
        result = kind()
        self.check(function, *arguments, byref(result))
        return result

    def to_value(self, array):
        data = (c_void_p(array.ctypes.data), c_size_t(array.nbytes))
        shape = ((c_int64 * array.ndim)(*array.shape), c_size_t(array.ndim))
        element = helper.np_dtype_to_tensor_dtype(array.dtype)
        return self.get(CREATE_TENSOR_WITH_DATA, self.memory, *data, *shape, element)

    def to_array(self, value):
        info = self.get(GET_TYPE_AND_SHAPE, value)
        rank = self.get(GET_DIMENSIONS_COUNT, info, kind=c_size_t)
        shape = (c_int64 * rank.value)()
        self.check(GET_DIMENSIONS, info, shape, rank)
        element = self.get(GET_ELEMENT_TYPE, info, kind=c_int).value
        self.call(RELEASE_TYPE_AND_SHAPE, info)
        array = np.empty(tuple(shape), helper.tensor_dtype_to_np_dtype(element))
        if array.size:
            ctypes.memmove(array.ctypes.data, self.get(GET_TENSOR_DATA, value), array.nbytes)
        return array

    def run(self, model, feeds):
        """The outputs of a ModelProto for a dict of arrays."""
        data = model.SerializeToString()
        session = self.get(
            CREATE_SESSION_FROM_ARRAY, self.env, data, c_size_t(len(data)), self.options
        )
        arrays = [np.array(array, order="C") for array in feeds.values()]
        inputs = (c_void_p * len(arrays))(*map(self.to_value, arrays))
        outputs = (c_void_p * len(model.graph.output))()
        fed = (c_char_p * len(inputs))(*(name.encode() for name in feeds))
        wanted = (c_char_p * len(outputs))(*(info.name.encode() for info in model.graph.output))
        try:
            counts = c_size_t(len(inputs)), c_size_t(len(outputs))
            self.check(RUN, session, None, fed, inputs, counts[0], wanted, counts[1], outputs)
            return [self.to_array(c_void_p(output)) for output in outputs]
        finally:
            for value in filter(None, [*inputs, *outputs]):
                self.call(RELEASE_VALUE, c_void_p(value))
            self.call(RELEASE_SESSION, session)
