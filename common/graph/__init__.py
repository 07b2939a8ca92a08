"""Freezes, inlines, cuts, unrolls, disturbs and reduces graphs of TensorFlow."""
