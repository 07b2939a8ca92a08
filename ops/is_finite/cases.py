from common.describe.unary import classifying

OP = classifying()
