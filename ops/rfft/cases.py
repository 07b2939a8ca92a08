from common.describe.spectra import real_transform

OP = real_transform("RFFT", ["float32", "float64"], whole_length=lambda samples: samples)
