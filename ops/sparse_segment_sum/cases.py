from common.core.data import REALS
from common.describe.segments import sparse_segments

OP = sparse_segments(REALS)
