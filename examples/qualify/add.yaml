# Upstream TFLM fails two of these twelve cases: its ADD of int32 leaves the activation out.
op: ADD
cases:
  - name: fused
    shape: [2, 8]
    sweep: {dtype: [float32, int8, int16, int32], activation: [NONE, RELU, RELU6]}
