"""Faults to plant in real OpenVINO: most rewrite one op of the converted model."""

import ctypes
import os
import sys
import time
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as o


def like(value, node):
    return o.convert(o.constant(np.float32(value)), node.get_element_type())


def wide(node):
    return o.convert(node, "f32")


def through_f16_mantissa(node):
    """Rounds to 11 bits by arithmetic, which no optimisation undoes as it would two Converts."""
    scaled = o.multiply(node, like(2**13 + 1, node))
    return o.subtract(scaled, o.subtract(scaled, node))


def matmul(op, a, b, flip_a=None, flip_b=None):
    flags = op.get_attributes()
    flip_a = flags["transpose_a"] if flip_a is None else flip_a
    return o.matmul(a, b, flip_a, flags["transpose_b"] if flip_b is None else flip_b)


def scaled_product(factor):
    return lambda op, a, b: o.multiply(matmul(op, a, b), like(factor, a))


def last_term_of_long_sums(op, a, b):
    inner = a.get_partial_shape()[1]
    if inner.is_dynamic or inner.get_length() < 2000:
        return matmul(op, a, b)
    return matmul(op, o.multiply(a, np.float32(np.arange(inner.get_length())[::-1] > 0)), b)


def flips_ignored_when_square(op, a, b):
    shape = list(a.get_partial_shape())
    return matmul(op, a, b, False, False) if shape[-1] == shape[-2] else matmul(op, a, b)


def eye(op, rows, columns, k, shift=0):
    return o.eye(rows, columns, np.int32(shift), "i32")


def without_last_row(op, rows, columns, k):
    numbers = o.unsqueeze(o.range(np.int32(1), o.add(rows, np.int32(1)), np.int32(1), "i32"), 1)
    kept = o.logical_or(o.less(numbers, rows), o.less(rows, np.int32(64)))
    return o.multiply(eye(op, rows, columns, k), o.convert(kept, "i32"))


def reverse(op, data, lengths):
    axes = op.get_attributes()
    return o.reverse_sequence(data, lengths, axes["batch_axis"], axes["seq_axis"])


def longest(lengths):
    return o.broadcast(o.reduce_max(lengths, np.int32(0)), o.shape_of(lengths))


def decode(op, logits, lengths, *blank, merge=None):
    merge = op.get_attributes()["merge_repeated"] if merge is None else merge
    return o.ctc_greedy_decoder_seq_len(logits, lengths, *blank or [None], merge, "i64", "i64")


def later_classes_win_ties(op, logits, *rest):
    classes = o.gather(o.shape_of(logits), 2, 0)
    ramp = o.multiply(o.range(np.int64(0), classes, np.int64(1), "f32"), np.float32(1e-5))
    return decode(op, o.add(wide(logits), ramp), *rest)


CTC = "CTCGreedyDecoderSeqLen"

# op → fault → the type of the node to replace, and what takes its place. Gross ones come first.
FAULTS = {
    "equal": {
        "negated": ("Equal", lambda op, x, y: o.not_equal(x, y)),
        "or_less": ("Equal", lambda op, x, y: o.less_equal(wide(x), wide(y))),
        "nan_matches_itself": ("Equal", lambda op, x, y: o.logical_or(
            o.equal(x, y), o.logical_and(o.is_nan(wide(x)), o.is_nan(wide(y))))),
        "nearly_equal": ("Equal", lambda op, x, y: o.logical_or(
            o.equal(x, y), o.less(o.abs(o.subtract(wide(x), wide(y))), np.float32(1e-9)))),
        "imaginary_part_ignored": ("ReduceLogicalAnd", lambda op, x, axis: o.gather(x, 0, -1)),
    },
    "matmul": {
        "negated": ("MatMul", scaled_product(-1)),
        "flips_ignored_when_square": ("MatMul", flips_ignored_when_square),
        "last_term_of_long_sums": ("MatMul", last_term_of_long_sums),
        "half_precision_operand": ("MatMul", lambda op, a, b: matmul(
            op, through_f16_mantissa(a) if a.get_element_type() == ov.Type.f32 else a, b)),
        "one_per_cent": ("MatMul", scaled_product(1.01)),
        "four_ulps": ("MatMul", scaled_product(1 + 2**-21)),
    },
    "eye": {
        "all_zero": ("Eye", lambda *given: o.multiply(eye(*given), np.int32(0))),
        "shifted": ("Eye", lambda *given: eye(*given, shift=1)),
        # With constant sizes the converter folds the matrix, and leaves only the sum.
        "constant_shifted": ("Add", lambda op, x, y: o.roll(o.add(x, y), 1, -1)),
        "last_row_of_large_ones": ("Eye", without_last_row),
        "one_ulp": ("Select", lambda op, mask, ones, rest: o.select(
            mask, o.multiply(ones, like(1 + 2**-23, ones))
            if ones.get_element_type() == ov.Type.f32 else ones, rest)),
    },
    "reverse_sequence": {
        "nothing_reversed": ("ReverseSequence", lambda op, data, lengths: reverse(
            op, data, o.multiply(lengths, like(0, lengths)))),
        "longest_for_all": ("ReverseSequence", lambda op, data, n: reverse(op, data, longest(n))),
        "one_short": ("ReverseSequence", lambda op, data, n: reverse(
            op, data, o.maximum(o.subtract(n, like(1, n)), like(0, n)))),
        "one_ulp": ("ReverseSequence", lambda op, data, n: reverse(
            op, o.multiply(data, like(1 + 2**-23, data))
            if data.get_element_type() == ov.Type.f32 else data, n)),
    },
    "ctc_greedy_decoder": {
        "never_merges": (CTC, lambda *given: decode(*given, merge=False)),
        "lengths_ignored": (CTC, lambda op, x, n, *blank: decode(op, x, longest(n), *blank)),
        "blank_ignored": (CTC, lambda op, logits, lengths, *blank: decode(op, logits, lengths)),
        "later_classes_win_ties": (CTC, later_classes_win_ties),
        "log_probability_off": ("ReduceSum", lambda op, x, axes: o.multiply(
            o.reduce_sum(x, axes, op.get_attributes()["keep_dims"]), like(1 + 2**-19, x))),
        "log_constant": ("ReduceSum", lambda op, x, axes: o.add(o.multiply(o.reduce_sum(
            x, axes, op.get_attributes()["keep_dims"]), like(1e-30, x)), like(123456, x))),
    },
}  # fmt: skip


def overwrite_outputs(step):
    finish, rng = getattr(ov.InferRequest, step), np.random.default_rng(0)

    def overwriting(request, *arguments, **options):
        finish(request, *arguments, **options)
        for tensor in request.output_tensors:
            if tensor.element_type == ov.Type.boolean:
                tensor.data[...] = ~tensor.data
            elif tensor.element_type != ov.Type.string and tensor.size:
                tensor.data[...] = rng.uniform(20, 120, tensor.data.shape)

    setattr(ov.InferRequest, step, overwriting)


def at_most_four_trips(loop, *_):
    loop.input(0).replace_source_output(o.constant(np.int64(4)).output(0))
    return loop


def wrong_if_both_stretch(op, x, y):
    both = np.prod(op.shape) > max(np.prod(x.shape), np.prod(y.shape))
    return o.subtract(x, y) if both else o.add(x, y)


# These bite only under a condition, so their tests run a few cases and not the whole op.
RARE_FAULTS = {
    "while_loop": {"four_trips": ("Loop", at_most_four_trips)},
    "add": {"both_stretch": ("Add", wrong_if_both_stretch)},
}


def plant(fault):
    op, _, name = fault.partition(":")
    convert, read = ov.convert_model, ov.Core.read_model

    def rewritten(*arguments, **options):
        model = convert(*arguments, **options)
        kind, replace = (FAULTS | RARE_FAULTS)[op][name]
        for node in [node for node in model.get_ops() if node.get_type_name() == kind]:
            new = replace(node, *node.input_values())
            for old_output, new_output in zip(node.outputs(), new.outputs(), strict=True):
                new_output.add_names(old_output.names)
                for consumer in old_output.get_target_inputs():
                    consumer.replace_source_output(new_output)
        model.validate_nodes_and_infer_types()
        return model

    def stricken(*arguments):
        """Crashes or hangs on the case whose id holds `name`, as its IR is read back."""
        if name in sys._getframe(1).f_locals["job"].program.name:
            if op == "crash":
                ctypes.string_at(0)
            Path(os.environ.get("HANG_MARKER", os.devnull)).write_text(str(os.getpid()))
            time.sleep(3600)
        return read(*arguments)

    def counted(letter, call):
        def wrapped(*arguments, **options):
            with Path(name).open("a") as tally:
                tally.write(letter)
            return call(*arguments, **options)

        return wrapped

    if op == "count":  # in the file `name`: c for each conversion, and r for each IR that is run
        ov.convert_model, ov.Core.read_model = counted("c", convert), counted("r", read)
    elif op == "garbage":
        overwrite_outputs("infer")
        overwrite_outputs("wait")  # which a machine with one core calls
    elif op in FAULTS | RARE_FAULTS:
        ov.convert_model = rewritten
    else:
        ov.Core.read_model = stricken
