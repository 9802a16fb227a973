op: AVERAGE_POOL_2D
cases:
  - {name: batch, shape: [2, 4, 5, 3], sweep: {dtype: [float32, int8, int16]}}
  # Padding is not counted, so the divisor changes along the edges.
  - {name: uneven-padding, shape: [1, 6, 7, 2], filter: 3, padding: SAME, sweep: {dtype: [float32, int8, int16]}}
  - {name: lopsided, shape: [1, 5, 8, 2], filter: [2, 3], stride: [1, 4], sweep: {padding: [SAME, VALID]}}
  - {name: whole-image, shape: [2, 5, 3, 9], filter: [5, 3], sweep: {dtype: [int8, int16]}}
  - {name: filter-beyond-image, shape: [1, 2, 3, 3], filter: 4, stride: 1, padding: SAME}
  - {name: tail, shape: [1, 2, 4, 19], sweep: {dtype: [int8, int16]}}
  - {name: ties, shape: [1, 4, 6, 5], filter: [1, 2], values: small, sweep: {dtype: [int8, int16]}}
  - {name: extremes, shape: [1, 4, 4, 5], values: extremes, sweep: {dtype: [int8, int16]}}
  - {name: activation, shape: [1, 4, 4, 5], activation: RELU_N1_TO_1, sweep: {dtype: [float32, int8]}}
  - {name: scales-differ, shape: [1, 2, 2, 1], scale: 0.5, output_scale: 0.25, expect: refused}
