op: LEAKY_RELU
cases:
  - {name: plain, shape: [3, 13], sweep: {dtype: [float32, int8, int16]}}
  - {name: slopes, shape: [39], sweep: {alpha: [0, 1.7, -0.5]}}
  - {name: ties, shape: [39], alpha: 0.25, scale: 1, zero_point: 0, output_scale: 1, sweep: {dtype: [int8, int16]}}
  - {name: types-differ, shape: [4], alter: {output_dtype: int16}, expect: refused}
