"""Runs a cuTile kernel on the CPU: cuda.tile's own front end compiles the Python, and NumPy runs the IR that it gives.

So the typing, constant folding and control flow are the real ones, and only tileiras is left out. The IR is private to
cuda.tile, and an op that is unknown here fails the test.
"""

import ctypes
import itertools
import math

import cuda.tile as ct
import ml_dtypes
import numpy as np
from cuda.tile import compilation
from cuda.tile._compile import compile_tile

FUNCTIONS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "floordiv": np.floor_divide,
    "cdiv": lambda a, b: a // b + (a % b != 0), "c_mod": np.fmod, "min": np.fmin, "max": np.fmax, "pow": np.power,
    "atan2": np.arctan2, "and_": np.bitwise_and, "or_": np.bitwise_or, "xor": np.bitwise_xor,
    "lshift": np.left_shift, "rshift": np.right_shift, "eq": np.equal, "ne": np.not_equal, "lt": np.less,
    "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal, "neg": np.negative, "invert": np.invert,
    "bitwise_not": np.invert, "rsqrt": lambda a: 1 / np.sqrt(a), "exchange": lambda _old, new: new,
    **{name: getattr(np, name) for name in
       ("abs", "sqrt", "exp", "exp2", "log", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "ceil")},
}  # fmt: skip
DOUBLE_FMA = ctypes.CFUNCTYPE(*[ctypes.c_double] * 4)(("fma", ctypes.CDLL("libm.so.6")))


def _named(name):
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def _dtype(var):
    name = str(var.get_type().dtype)
    return _named("int64" if name.startswith("pointer") else name)


def _pointee(var):
    return _named(str(var.get_type().dtype).removeprefix("pointer[").removesuffix("]"))


def _convert(x, dtype):
    if x.dtype.kind != "f" or dtype.kind not in "iu":
        return x.astype(dtype)
    limits = np.iinfo(dtype)
    return np.clip(np.nan_to_num(x.astype(np.longdouble)), limits.min, limits.max).astype(dtype)


def _fma(a, b, c):
    """Rounds once. In a double the product of narrower floats is exact, and a sum that is rounded to odd is no tie."""
    if a.dtype == np.float64:
        return np.vectorize(DOUBLE_FMA, otypes=[np.float64])(a, b, c)
    product, addend = a.astype(np.float64) * b, c.astype(np.float64)
    total = np.asarray(product + addend)
    lost = np.where(abs(product) < abs(addend), product - (total - addend), addend - (total - product))
    moves = (lost != 0) & np.isfinite(total) & (total.view(np.int64) & 1 == 0)
    return np.where(moves, np.nextafter(total, lost * np.inf), total).astype(a.dtype)


class Block:
    """One tile block. A method runs the op of its name."""

    def __init__(self, gpu, grid, index):
        self.gpu, self.grid, self.index, self.values = gpu, grid, index, {}

    def __getitem__(self, var):
        return tuple(map(self.__getitem__, var)) if isinstance(var, tuple) else self.values[var.name]

    def run(self, block, arguments=()):
        """Returns the jump that ended the block, and its values."""
        self.values.update(zip((var.name for var in block.params), arguments, strict=True))
        for op in block:
            if op.op in ("continue", "break", "return"):
                return op.op, self[getattr(op, "values", ())]
            if op.op == "end_branch":
                return op.op, self[op.outputs]
            if op.op == "ifelse":
                jump, results = self.run(op.then_block if self[op.cond] else op.else_block)
                if jump != "end_branch":
                    return jump, results
            elif op.op == "assert":
                assert self[op.cond].all(), op.message
                results = ()
            elif op.op == "loop":
                results = self.loop(op)
            else:
                results = (getattr(self, op.op)(op), None)
            self.values.update(zip((var.name for var in op.result_vars), results, strict=False))
        raise AssertionError("a block without an end")

    def loop(self, op):
        carried = self[op.initial_values]
        if op.is_for_loop:
            for counter in range(*map(int, self[op.start, op.stop, op.step])):
                _, carried = self.run(op.body, (np.array(counter, _dtype(op.start)), *carried))
            return carried
        jump = "continue"
        while jump == "continue":
            jump, carried = self.run(op.body, carried)
        return carried

    def make_token(self, _op):
        return None

    join_tokens = make_dummy = tile_printf = make_token

    def assume_bounded(self, op):
        return self[op.x]

    assume_div_by = assume_bounded

    def foreign_pointer_cast(self, op):
        return self[op.pointer]

    def typed_const(self, op):
        return np.full(op.result_var.get_type().shape, op.value, _dtype(op.result_var))

    def tile_bid(self, op):
        return np.int32(self.index[op.axis])

    def tile_num_blocks(self, op):
        return np.int32(self.grid[op.axis])

    def tile_arange(self, op):
        return np.arange(op.result_var.get_type().shape[0]).astype(_dtype(op.result_var))

    def raw_binary_arith(self, op):
        return FUNCTIONS[op.fn](self[op.lhs], self[op.rhs])

    raw_cmp = raw_binary_bitwise = raw_bitwise_shift = raw_binary_arith

    def unaryop(self, op):
        return FUNCTIONS[op.fn](self[op.operand])

    def fma(self, op):
        return _fma(*self[op.lhs, op.rhs, op.acc])

    def raw_where(self, op):
        return np.where(*self[op.cond, op.x, op.y])

    def tile_astype(self, op):
        return _convert(self[op.x], _dtype(op.result_var))

    def tile_bitcast(self, op):
        return self[op.x].view(_dtype(op.result_var))

    def tile_reshape(self, op):
        return np.reshape(self[op.x], op.result_var.get_type().shape)

    def tile_broadcast(self, op):
        return np.broadcast_to(self[op.x], op.result_var.get_type().shape)

    def tile_permute(self, op):
        return np.transpose(self[op.x], op.axes)

    def tile_cat(self, op):
        return np.concatenate(self[op.x, op.y], op.axis)

    def tile_extract(self, op):
        return self[op.x][tuple(slice(i * n, (i + 1) * n) for i, n in zip(self[op.index], op.shape, strict=True))]

    def tile_mma(self, op):
        dtype = _dtype(op.result_var)
        return self[op.x].astype(dtype) @ self[op.y].astype(dtype) + self[op.acc]

    def combine(self, op, a, b):
        return self.run(op.body, (a, b))[1][0]

    def tile_reduce(self, op):
        x = np.moveaxis(self[op.xs[0]], op.axis, 0)
        while len(x) > 1:
            x = self.combine(op, x[::2], x[1::2])
        return self.combine(op, np.array(op.identities[0], x.dtype), x[0])

    def tile_scan(self, op):
        tiles = [np.moveaxis(x, op.axis, 0) for x in self[op.xs]]
        initial = tuple(x.dtype.type(identity) for x, identity in zip(tiles, op.identities, strict=True))
        steps = zip(*tiles, strict=True)
        prefixes = list(itertools.accumulate(steps, lambda a, b: self.run(op.body, (*a, *b))[1], initial=initial))
        return np.stack([prefix[0] for prefix in prefixes[1:]], op.axis)

    def pointer_offset(self, op):
        return self[op.pointer] + self[op.offset].astype(np.int64) * _pointee(op.pointer).itemsize

    def elements(self, addresses, dtype):
        """Memory as `dtype`, and the indices into it."""
        assert self.gpu.mapped[addresses].all(), "an access outside every allocation"
        return self.gpu.memory.view(dtype), addresses // dtype.itemsize

    def live(self, op):
        addresses = np.asarray(self[op.pointer])
        mask = np.full(addresses.shape, True) if op.mask is None else np.asarray(self[op.mask])
        return mask, *self.elements(addresses[mask], _pointee(op.pointer))

    def load_pointer(self, op):
        mask, memory, indices = self.live(op)
        result = np.array(self[op.padding_value])
        result[mask] = memory[indices]
        return result

    def store_pointer(self, op):
        mask, memory, indices = self.live(op)
        memory[indices] = np.asarray(self[op.value])[mask]

    def atomically(self, op, update, *operands):
        mask, memory, indices = self.live(op)
        old = []
        for index, *values in zip(indices, *(np.asarray(self[var])[mask] for var in operands), strict=True):
            old.append(memory[index])
            memory[index] = update(old[-1], *values)
        result = np.full(mask.shape, 113, memory.dtype)
        result[mask] = old
        return result

    def tile_atomic_rmw(self, op):
        name = op.mode.name.removeprefix("BITWISE_").split("_")[0].lower()
        return self.atomically(op, FUNCTIONS.get(name) or FUNCTIONS[name + "_"], op.update)

    def tile_atomic_cas(self, op):
        def swap(old, expected, desired):
            return desired if old.tobytes() == expected.tobytes() else old

        return self.atomically(op, swap, op.expected, op.desired)

    def make_tensor_view(self, op):
        return self[op.base_ptr], _pointee(op.base_ptr), self[op.shape], self[op.strides]

    def make_partition_view(self, op):
        return self[op.tensor_view]

    def window(self, op):
        base, dtype, extents, strides = self[op.view]
        shape = op.view.get_type().tile_shape
        at = [axis + int(i) * n for axis, i, n in zip(np.indices(shape), self[op.index], shape, strict=True)]
        mask = np.logical_and.reduce([(i >= 0) & (i < n) for i, n in zip(at, extents, strict=True)])
        assert mask.any(), "a tile wholly outside its array"
        offsets = sum(i * int(stride) for i, stride in zip(at, strides, strict=True))
        return mask, *self.elements(base + offsets[mask] * dtype.itemsize, dtype)

    def tile_load(self, op):
        mask, memory, indices = self.window(op)
        result = np.full(mask.shape, 0 if op.view.get_type().padding_mode == ct.PaddingMode.ZERO else 113, memory.dtype)
        result[mask] = memory[indices]
        return result

    def tile_store(self, op):
        mask, memory, indices = self.window(op)
        memory[indices] = self[op.tile][mask]


def bind(argument, annotation):
    """An argument's constraint, and the values that the kernel gets for it."""
    if annotation == ct.Constant[int]:
        return compilation.ConstantConstraint(argument), []
    if type(argument) in (int, float):
        name = "float32" if type(argument) is float else "int64" if annotation == ct.ScalarInt64 else "int32"
        return compilation.ScalarConstraint(getattr(ct, name)), [np.array(argument, name)]
    array = argument.__cuda_array_interface__
    dtype, shape = np.dtype(array["typestr"]), array["shape"]
    strides = (
        [stride // dtype.itemsize for stride in array["strides"]]
        if array["strides"]
        else [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    )
    index = "int64" if annotation == ct.IndexedWithInt64 else "int32"
    constraint = compilation.ArrayConstraint(
        ct.bfloat16 if dtype.kind == "V" else getattr(ct, dtype.name),
        len(shape),
        index_dtype=getattr(ct, index),
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
    )
    return constraint, [np.int64(array["data"][0]), *np.array([*shape, *strides], index)]


def launch(gpu, _stream, grid, kernel, arguments):
    """`ct.launch`, once `gpu` is bound."""
    function = kernel._pyfunc
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    bound = [bind(value, function.__annotations__.get(name)) for name, value in zip(names, arguments, strict=True)]
    signature = compilation.KernelSignature([c for c, _ in bound], compilation.CallingConvention.cutile_python_v1())
    [body] = compile_tile(function, [signature], "sm_90", return_final_ir=True, return_cubin=False).final_ir
    grid = (*grid, 1, 1)[:3]
    with np.errstate(all="ignore"):
        for index in itertools.product(*map(range, grid)):
            Block(gpu, grid, index).run(body, [value for _, values in bound for value in values])
