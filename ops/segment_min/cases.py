from common.core.data import REALS
from common.describe.segments import sorted_segments

OP = sorted_segments(REALS, rounds=False)
