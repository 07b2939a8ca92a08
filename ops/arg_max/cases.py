from common.describe.extremes import extreme_place

OP = extreme_place(1, output_types=["int64", "int32", "int16", "uint16"])
