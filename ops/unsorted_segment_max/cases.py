from common.core.data import INDEX_TYPES, REALS
from common.describe.segments import unsorted_segments

# OpenVINO writes where a negative id points. From far off that crashes at once, where -1 would
# corrupt the process for the cases that follow.
OP = unsorted_segments(REALS, INDEX_TYPES, negative=(-(2**30), -(2**29)), rounds=False)
