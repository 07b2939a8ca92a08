from itertools import product

import numpy as np

from common.core.case import Case
from common.core.data import FLOATS
from common.describe import Op
from common.describe.colours import pixels, require_colours

# Black, greys, and each way in which channels can tie for the brightest.
CUBE = np.array(list(product([0, 0.25, 1], repeat=3)), np.float32)

OP = Op(
    images=pixels(FLOATS),
    derive=require_colours,
    rounds=True,
    picked=[Case("cube", {"images": CUBE}), dict(shape=(3,))],
    nightly=[Case("dark", {"images": CUBE / 2**12})],
    bench=[dict(shape=(8, 224, 224, 3))],
)
