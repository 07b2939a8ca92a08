from common.describe.spectra import complex_transform

OP = complex_transform("IFFT")
