from common.describe.binary import bitwise

OP = bitwise()
