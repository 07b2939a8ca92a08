from common.core.data import COMPLEX
from common.describe.spectra import real_transform

OP = real_transform("IRFFT", COMPLEX, whole_length=lambda bins: 2 * bins - 1)
