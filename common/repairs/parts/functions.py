"""Elementary functions that keep their digits near 0, and near the ends of float32."""

import math

import tensorflow as tf

from common.repairs.parts import division, fence, require
from common.repairs.parts.floats import keeping_nan, negated, scale_for


def exp(x: tf.Tensor) -> tf.Tensor:
    """The kernel overflows a little early, so a large power is taken in two factors."""
    is_safe = x < 88
    return keeping_nan(tf.exp(tf.where(is_safe, x, x - 1)) * tf.where(is_safe, 1.0, math.e), x)


def log1p(x: tf.Tensor) -> tf.Tensor:
    """Near 0, the logarithm is corrected for what the sum with 1 lost."""
    total = fence(x + 1)
    kept, plain = total - 1, tf.math.log(total)
    corrected = tf.where(tf.equal(kept, 0), x, plain * (x / kept))
    return tf.where(tf.abs(x) < 1, corrected, plain)


def atan2(y: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
    """The angle within one octant, reflected as the sizes and the signs say."""
    height, width = fence(tf.abs(y)), fence(tf.abs(x))
    is_steep = width < height
    shorter, longer = tf.where(is_steep, width, height), tf.where(is_steep, height, width)
    slope = tf.divide(*division.within_reach(shorter, longer))
    slope = tf.where(tf.equal(shorter, 0), 0.0, tf.where(tf.equal(shorter, longer), 1.0, slope))
    angle = fence(tf.atan(slope))
    angle = tf.where(is_steep, math.pi / 2 - angle, angle)
    angle = fence(tf.where(_has_minus_sign(x), math.pi - angle, angle))
    return keeping_nan(tf.where(_has_minus_sign(y), negated(angle), angle), x, y)


def _has_minus_sign(x: tf.Tensor) -> tf.Tensor:
    """Only a division tells -0 from 0. Its exponent is fenced, or -0 would be added to 0 first."""
    return (x < 0) | (tf.pow(x, fence(tf.constant(-1.0))) < 0)


def scale_for_squares(x: tf.Tensor) -> tf.Tensor:
    """A power of four that brings a complex number to where float32 holds its parts' squares."""
    require(x.dtype.is_complex)
    size = tf.abs(tf.math.real(x)) + tf.abs(tf.math.imag(x))
    return fence(scale_for(size, beyond=42, by=84))


def scaled(x: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
    """A complex number times a real one."""
    return tf.complex(tf.math.real(x) * by, tf.math.imag(x) * by)
