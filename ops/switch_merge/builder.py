import tensorflow as tf

from common.engines.tf_parts import first_generation


@first_generation()
def build(
    a: tf.Tensor, b: tf.Tensor, pred: tf.Tensor, inner: tf.Tensor | None = None, form: str = "plain"
) -> dict[str, tf.Tensor]:
    def ordered(by: tf.Tensor | None) -> tf.Tensor:
        return tf.cond(by, lambda: tf.stack([a, b]), lambda: tf.stack([b, a]))

    conds = {  # a constant in a branch hangs on a control edge
        "cond": lambda: ordered(pred),
        "nested": lambda: tf.cond(pred, lambda: ordered(inner), lambda: tf.stack([b, b])),
        "constants": lambda: tf.cond(pred, lambda: tf.constant(1), lambda: tf.constant(0)),
    }
    if form in conds:
        return {"y": tf.expand_dims(conds[form](), 0)}
    (a_false, a_true), (b_false, b_true) = (tf.raw_ops.Switch(data=x, pred=pred) for x in (a, b))

    def three_ways() -> list[tf.Tensor]:
        left, right = tf.raw_ops.Switch(data=tf.stack([a_true, b_true]), pred=inner)
        return [tf.stack([b_false, a_false]), left, tf.gather(right, [0, 0])]

    def six_ways() -> list[tf.Tensor]:
        """A ladder of Switches, of which `inner` says how many more are passed."""
        ways, rest = [tf.stack([a_false, b_false])], tf.stack([b_true, a_true])
        for rung in range(4):
            way, rest = tf.raw_ops.Switch(data=rest, pred=tf.greater(inner, rung))
            ways.append(way + rung + 1)
        return [*ways, rest]

    forms = {
        "plain": lambda: [tf.stack([a_false, b_false]), tf.stack([b_true, a_true])],
        "true_first": lambda: [tf.stack([b_true, a_true]), tf.stack([a_false, b_false])],
        "uneven": lambda: [tf.stack([a_false]), tf.stack([b_true, a_true])],
        "bare": lambda: [a_false, b_true],
        "three_ways": three_ways,
        "six_ways": six_ways,
    }
    y, taken = tf.raw_ops.Merge(inputs=forms[form]())
    if form != "bare":
        y, taken = tf.expand_dims(y, 0), tf.expand_dims(taken, 0)
    return {"y": y, "taken": taken}
