op: TRANSPOSE_CONV
cases:
  - {name: plain, shape: [1, 3, 2, 3], filters: 3, sweep: {dtype: [float32, int8, int16], padding: [SAME, VALID]}}
  - {name: batch, shape: [2, 2, 3, 2], filters: 2, sweep: {dtype: [float32, int8, int16]}}
  # The padding is 1, 2 and 3: no multiple of the stride, and then one.
  - {name: padding-and-stride, shape: [1, 3, 3, 2], filters: 2, stride: 3, sweep: {filter: [5, 7, 9]}}
  - {name: even-filter, shape: [1, 3, 3, 2], filters: 2, filter: 4}
  - {name: odd-size, shape: [1, 3, 3, 2], filters: 2, size: [5, 6]}
  - {name: gaps, shape: [1, 2, 3, 2], filters: 2, filter: [1, 2], stride: 3, sweep: {padding: [SAME, VALID]}}
  - {name: stride-1, shape: [1, 3, 4, 2], filters: 3, filter: [2, 3], stride: 1}
  # Above 16 input channels, CMSIS-NN turns it into a convolution.
  - {name: deep, shape: [1, 2, 3, 17], filters: 2, sweep: {stride: [1, 2], padding: [SAME, VALID]}}
  - {name: activation, shape: [1, 2, 3, 2], activation: RELU6, sweep: {dtype: [float32, int8, int16]}}
  - {name: per-tensor, shape: [1, 2, 2, 2], per_channel: false}
  - {name: no-bias, shape: [1, 2, 2, 2], bias: none, sweep: {dtype: [float32, int8, int16]}}
  - {name: ties, shape: [1, 3, 3, 2], values: small, weights: small, scale: 1, zero_point: 0, weight_scale: 1, output_scale: 4}
  - {name: types-differ, shape: [1, 2, 2, 1], alter: {output_dtype: int16}, expect: refused}
