op: RELU
cases:
  - {name: plain, shape: [3, 13], sweep: {dtype: [float32, int8, int16]}}
  - {name: same-quantization, shape: [39], scale: 0.1, zero_point: 5, output_scale: 0.1, output_zero_point: 5}
  - {name: ties, shape: [39], scale: 1, output_scale: 4, output_zero_point: -7}
  - {name: special, dtype: float32, shape: [48], values: special}
  - {name: int16-zero-point, dtype: int16, shape: [4], zero_point: 1, expect: refused}
