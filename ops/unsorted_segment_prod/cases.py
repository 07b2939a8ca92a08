from common.core.data import INDEX_TYPES, NUMBERS
from common.describe.segments import unsorted_segments

OP = unsorted_segments(NUMBERS, INDEX_TYPES, negative=(-1, -7), rounds=True)
