from common.core.data import FLOATS
from common.describe.segments import sparse_segments

OP = sparse_segments(FLOATS)
