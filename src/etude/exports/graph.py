"""Build an ONNX graph by running etude's own network formulas on symbols."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 18, 8  # old enough for most runtimes
_END = 2**31


class Symbol:
    """A tensor in a graph, with as much of NumPy's interface as `core.networks` uses."""

    __array_ufunc__ = None

    def __init__(self, graph: Graph, name: str, dtype: Any) -> None:
        self.graph, self.name, self.dtype = graph, name, np.dtype(dtype)

    def _with(self, operator: str, other: Any, dtype: Any = None) -> Symbol:
        return self.graph.node(operator, self, self.graph.like(self, other), dtype=dtype)

    def __add__(self, other: Any) -> Symbol:
        return self._with("Add", other)

    def __sub__(self, other: Any) -> Symbol:
        return self._with("Sub", other)

    def __mul__(self, other: Any) -> Symbol:
        return self._with("Mul", other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Symbol:
        """Of integers, it rounds down."""
        return self._with("Div", other)

    def __mod__(self, other: Any) -> Symbol:
        return self._with("Mod", other)

    def __matmul__(self, other: Any) -> Symbol:
        return self._with("MatMul", other)

    def __or__(self, other: Any) -> Symbol:
        return self._with("Or", other)

    def __eq__(self, other: Any) -> Symbol:  # type: ignore[override]
        return self._with("Equal", other, bool)

    def __getitem__(self, index: tuple[Any, Any]) -> Symbol:
        """`[..., columns]`, with a slice or an array."""
        columns = index[1]
        if not isinstance(columns, slice):
            return self.graph.node("Gather", self, np.asarray(columns, np.int64), axis=-1)
        ends = columns.start or 0, _END if columns.stop is None else columns.stop, -1
        return self.graph.node("Slice", self, *(np.array([end], np.int64) for end in ends))

    def astype(self, dtype: Any) -> Symbol:
        return self.graph.node("Cast", self, dtype=dtype, to=_onnx_type(dtype))

    def reshape(self, *shape: int) -> Symbol:
        """A 0 keeps that axis as it is."""
        return self.graph.node("Reshape", self, np.array(shape, np.int64))


class Graph:
    """It stands in for `numpy` wherever a formula takes `xp`."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: Any, shape: Sequence[int]) -> Symbol:
        self._inputs.append(_described(name, dtype, shape))
        return Symbol(self, name, dtype)

    def output(self, name: str, value: Symbol, shape: Sequence[int]) -> None:
        self._nodes.append(helper.make_node("Identity", [value.reshape(0, *shape).name], [name]))
        self._outputs.append(_described(name, value.dtype, shape))

    def node(self, operator: str, *operands: Any, dtype: Any = None, **attributes: Any) -> Symbol:
        """Its dtype is that of the first operand, unless given."""
        symbols = [o if isinstance(o, Symbol) else self._constant(o) for o in operands]
        name = f"/{operator}{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(operator, [s.name for s in symbols], [name], **attributes)
        )
        return Symbol(self, name, dtype or symbols[0].dtype)

    def like(self, symbol: Symbol, other: Any) -> Symbol:
        """ONNX does not mix dtypes."""
        if not isinstance(other, Symbol):
            return self._constant(np.asarray(other, symbol.dtype))
        return other if other.dtype == symbol.dtype else other.astype(symbol.dtype)

    def minimum(self, a: Symbol, b: Any) -> Symbol:
        return self.node("Min", a, self.like(a, b))

    def maximum(self, a: Symbol, b: Any) -> Symbol:
        return self.node("Max", a, self.like(a, b))

    def tanh(self, a: Symbol) -> Symbol:
        return self.node("Tanh", a)

    def where(self, condition: Any, a: Any, b: Symbol) -> Symbol:
        return self.node("Where", condition, self.like(b, a), b, dtype=b.dtype)

    def concatenate(self, parts: Sequence[Symbol], axis: int) -> Symbol:
        return self.node("Concat", *parts, axis=axis)

    def argmax(self, a: Symbol) -> Symbol:
        """(n, m) -> (n, 1)"""
        return self.node("ArgMax", a, dtype=np.int64, axis=1)

    def model(self, description: str) -> onnx.ModelProto:
        graph = helper.make_graph(
            self._nodes, "skills", self._inputs, self._outputs, self._constants
        )
        return helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="etude",
            doc_string=description,
        )

    def _constant(self, array: Any) -> Symbol:
        name = f"/constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return Symbol(self, name, array.dtype)


def _onnx_type(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _described(name: str, dtype: Any, shape: Sequence[int]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, _onnx_type(dtype), ["batch", *shape])
