from common.describe.unary import moving_parts

OP = moving_parts()
