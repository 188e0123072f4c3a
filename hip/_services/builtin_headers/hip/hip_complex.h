// hiprtc has this header's declarations built in. This file stands in for it where ROCm's headers are not installed.
