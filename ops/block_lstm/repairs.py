from collections.abc import Sequence

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.sizes import is_empty, sizes_of, zeros


def write_out(
    seq_len_max: tf.Tensor,
    x: tf.Tensor,
    cs_prev: tf.Tensor,
    h_prev: tf.Tensor,
    w: tf.Tensor,
    wci: tf.Tensor,
    wcf: tf.Tensor,
    wco: tf.Tensor,
    b: tf.Tensor,
    forget_bias: float,
    cell_clip: float,
    use_peephole: bool,
) -> list[tf.Tensor]:
    """Replaced by a loop over the products and activations that it stands for."""

    def peeping(gate: tf.Tensor, state: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(gate + state * weights if use_peephole else gate)

    def step(last: Sequence[tf.Tensor], inputs: tf.Tensor) -> list[tf.Tensor]:
        _, old, *_, hidden = last
        # Fenced, so that it is not fused back into a cell.
        sums = fence(tf.matmul(tf.concat([inputs, hidden], 1), w)) + b
        i, ci, f, o = tf.split(sums, 4, axis=1)
        i, ci, f = peeping(i, old, wci), tf.tanh(ci), peeping(f + forget_bias, old, wcf)
        cs = ci * i + old * f
        cs = tf.clip_by_value(cs, -cell_clip, cell_clip) if cell_clip > 0 else cs
        o, co = peeping(o, cs, wco), tf.tanh(cs)
        results = [i, cs, f, o, ci, co, co * o]
        for result, like in zip(results, last, strict=True):
            result.set_shape(like.shape)
        return results

    require(not is_empty(x))
    steps = tf.scan(step, x, [*[cs_prev] * 6, h_prev])
    is_run = tf.reshape(tf.range(sizes_of(x)[0]) < tf.cast(seq_len_max, tf.int32), [-1, 1, 1])
    return [tf.where(is_run, each, zeros([], x.dtype)) for each in steps]
