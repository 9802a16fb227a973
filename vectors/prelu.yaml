op: PRELU
cases:
  - {name: channels, shape: [2, 2, 3, 5], alpha_shape: [1, 1, 5], sweep: {dtype: [float32, int8, int16]}}
  - {name: slopes, shape: [2, 3, 2, 3], sweep: {alpha_shape: [[1], [3, 1, 3], [2, 3, 2, 3]]}}
  - {name: extremes, shape: [8, 5], values: extremes, zero_point: 100, alpha_zero_point: -128}
  - {name: ties, shape: [8, 5], values: small, scale: 1, zero_point: 0, alpha_scale: 0.25, output_scale: 1}
