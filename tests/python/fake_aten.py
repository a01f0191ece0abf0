"""Adds to the stand-ins for PyTorch and CuPy what ported host code uses of them. Their arrays stay contiguous."""

import math
import types

import numpy as np
from fake_libraries import TorchDtype, fake_cupy, fake_torch


def porting_cupy(gpu):
    cupy = fake_cupy(gpu)
    array = cupy.ndarray
    array.reshape = lambda self, _flat: self
    array.view = lambda self, dtype: self.part(0, self.nbytes, dtype=dtype)
    array.get, array.__len__ = array.read, lambda self: self.shape[0]
    return cupy


class Operator:
    """What `torch.library.custom_op` was told."""

    def __init__(self, function, **options):
        self.default, self.options, self.kernels, self.fake = function, options, {}, None

    def register_kernel(self, device, function):
        self.kernels[device] = function

    def register_fake(self, function):
        self.fake = function


def porting_torch(gpu):
    torch = fake_torch(gpu)
    tensor = torch.Tensor

    def zeros(shape, dtype, device):
        assert device == 0 or device.index == 0
        return torch.array(np.zeros(shape, dtype.name))

    def set_storage(_self, storage, start, shape):
        return tensor(gpu, storage.data_ptr() + start, shape, np.uint8, 0)

    def custom_op(name, function, **options):
        library, stem = name.split("::")
        operator = Operator(function, **options)
        setattr(vars(torch.ops).setdefault(library, types.SimpleNamespace()), stem, operator)
        return operator

    tensor.device = types.SimpleNamespace(type="cuda", index=0)
    tensor.size = lambda self, dim: self.shape[dim]
    tensor.numel = lambda self: math.prod(self.shape)
    tensor.stride = lambda self: tuple(math.prod(self.shape[at + 1 :]) for at in range(len(self.shape)))
    tensor.element_size = lambda self: self.itemsize
    tensor.storage_offset = lambda self: (self.pointer - (self.base or self).pointer) // self.itemsize
    tensor.new_empty = tensor.new_zeros = lambda self, shape, dtype=None: zeros(shape, dtype or self.dtype, 0)
    tensor.set_, tensor.__len__ = set_storage, lambda self: self.shape[0]
    tensor.__bool__ = lambda _self: True
    vars(torch).update({name: TorchDtype(name) for name in ("uint8", "float16", "float32", "float64")})
    torch.zeros = torch.empty = zeros
    torch.ops, torch.library = types.SimpleNamespace(), types.SimpleNamespace(custom_op=custom_op)
    return torch
