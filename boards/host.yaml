description: Upstream TFLM on this computer; values, no counts
backend: host
