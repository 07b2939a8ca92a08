from common.describe.extremes import extreme_value

OP = extreme_value(1)
