from common.describe.binary import ordering

OP = ordering()
