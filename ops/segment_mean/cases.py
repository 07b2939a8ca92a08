from common.core.data import NUMBERS
from common.describe.segments import sorted_segments

OP = sorted_segments(NUMBERS, rounds=True)
