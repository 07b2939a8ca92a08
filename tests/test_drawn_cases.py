"""The shipped descriptions rule out what TensorFlow refuses, and keep what lies next to it."""

import pytest
from helpers import ROOT

from common.core.loading import load_name
from common.describe.fields import InvalidChoicesError


@pytest.mark.parametrize(
    ("op", "taken", "change"),
    [
        ("gather_nd", dict(index="int16", shape=(181, 181)), dict(shape=(182, 182))),
        ("conjugate_transpose", dict(dtype="string", shape=(1, 2)), dict(shape=(2,))),
        ("irfft", dict(shape=(0, 4), excess=0), dict(excess=2)),
        ("batch_to_space_nd", dict(const="none", shapes="resized"), dict(shapes="dynamic")),
        ("space_to_batch_nd", dict(const="usual", shapes="dynamic"), dict(const="none")),
    ],
)
def test_what_tensorflow_refuses_is_not_drawn(op, taken, change):
    description = load_name(ROOT / "ops" / op, "cases", "OP")
    description.case(**taken)
    with pytest.raises(InvalidChoicesError):
        description.case(**taken | change)
