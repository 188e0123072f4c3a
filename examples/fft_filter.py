"""Remove a whistle from a signal with hipFFT: transform, clear the high frequencies, transform back."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip, hipfft

SAMPLES, CUTOFF = 1024, 50
angle = np.linspace(0, 2 * np.pi, SAMPLES, endpoint=False)
tune, whistle = np.sin(5 * angle) + np.cos(12 * angle), 0.7 * np.sin(300 * angle)

signal = to_device(tune + whistle)
bins = SAMPLES // 2 + 1  # the other half of a real signal's spectrum is this one's mirror image
spectrum = check(hip.hipMalloc(16 * bins)).configure(shape=(bins,), typestr="complex128")
forward = check(hipfft.hipfftPlan1d(SAMPLES, hipfft.hipfftType.HIPFFT_D2Z, 1))
backward = check(hipfft.hipfftPlan1d(SAMPLES, hipfft.hipfftType.HIPFFT_Z2D, 1))

check(hipfft.hipfftExecD2Z(forward, signal, spectrum))
check(hip.hipMemset(spectrum[CUTOFF:], 0, 16 * (bins - CUTOFF)))
check(hipfft.hipfftExecZ2D(backward, spectrum, signal))

error = abs(to_host(signal, tune) / SAMPLES - tune).max()  # hipFFT does not normalise
assert error < 1e-12
print(f"The whistle is gone: what is left differs from the tune by {error:.1e}.")

for plan in (forward, backward):
    check(hipfft.hipfftDestroy(plan))
free(signal, spectrum)
