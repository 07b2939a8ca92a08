from common.describe.binary import shifting

OP = shifting()
