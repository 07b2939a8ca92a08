from common.core.data import INDEX_TYPES, REALS
from common.describe.segments import unsorted_segments

OP = unsorted_segments(REALS, INDEX_TYPES, negative=(-1, -7), rounds=False)
