"""Running a TFLite file on one of LiteRT's sets of kernels."""

import contextlib
import importlib.metadata
import math
from collections.abc import Iterator, Sequence

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from common.core.errors import InexpressibleError
from common.core.tensors import MAX_ARRAY_BYTES, Array, as_tensor

VERSION = importlib.metadata.version("ai-edge-litert")

DETECTION = "TFLite_Detection_PostProcess"
# Those that TFLite itself has kernels for.
CUSTOM_OPS = (DETECTION, "AudioSpectrogram", "Mfcc", "NumericVerify")

REFERENCE = OpResolverType.BUILTIN_REF  # plain loops, which give the truth
OPTIMISED = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
XNNPACK = OpResolverType.BUILTIN


class Kernels:
    """One interpreter. It raises InexpressibleError where TFLite refuses the file or its data."""

    def __init__(
        self, content: bytes, which: OpResolverType = REFERENCE, keep_inner: bool = False
    ) -> None:
        with _refusals():
            self._interpreter = Interpreter(
                model_content=content,
                num_threads=1,
                experimental_op_resolver_type=which,
                experimental_preserve_all_tensors=keep_inner,
            )
            self._inputs = [port["index"] for port in self._interpreter.get_input_details()]
            self._outputs = [port["index"] for port in self._interpreter.get_output_details()]
            self._detections = [
                place
                for op in (self._interpreter._get_ops_details() if keep_inner else ())
                if op["op_name"] == DETECTION
                for place in op["outputs"]
            ]
        self._shapes: list[tuple[int, ...]] | None = None

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """Both are in the order of the file's main subgraph."""
        with _refusals():
            if (shapes := [value.shape for value in inputs]) != self._shapes:
                self._shapes = None  # in case TFLite refuses the new ones halfway
                for place, shape in zip(self._inputs, shapes, strict=True):
                    self._interpreter.resize_tensor_input(place, shape)
                self._interpreter.allocate_tensors()
                self._require_room()
                self._shapes = shapes
            for place, value in zip(self._inputs, inputs, strict=True):
                if value.size:
                    self._interpreter.set_tensor(place, value)
            self._blank_outputs()
            self._interpreter.invoke()
            return [self._tensor(place) for place in self._outputs]

    def inner(self, count: int) -> dict[int, Array]:
        """After a run with `keep_inner`: those of the first `count` tensors that have a value."""
        found = {}
        for place in range(count):
            with contextlib.suppress(ValueError):  # a resource, or a type that NumPy lacks
                found[place] = self._tensor(place)
        return found

    def _require_room(self) -> None:
        """NON_MAX_SUPPRESSION fills a place for each box that it is allowed, found or not."""
        ports = self._interpreter.get_output_details()
        sizes = (math.prod(map(int, x["shape"])) * np.dtype(x["dtype"]).itemsize for x in ports)
        if sum(sizes) > MAX_ARRAY_BYTES:
            raise ValueError(f"its outputs take over {MAX_ARRAY_BYTES >> 30} GiB, the limit")

    def _blank_outputs(self) -> None:
        """A kernel that finds few boxes leaves the rest of its outputs as it found them.

        Only with `keep_inner` does no earlier tensor share their memory.
        """
        for place in self._detections:
            self._interpreter.tensor(place)()[...] = 0

    def _tensor(self, place: int) -> Array:
        try:
            return as_tensor(self._interpreter.get_tensor(place))
        except ValueError:  # which LiteRT also raises for a tensor with no elements
            for about in self._interpreter.get_tensor_details():
                if about["index"] == place and 0 in about["shape"]:
                    return as_tensor(np.zeros(about["shape"], about["dtype"]))
            raise


@contextlib.contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise InexpressibleError(f"TFLite cannot run it: {error}") from None
