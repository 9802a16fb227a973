op: PADV2
cases:
  - {name: image, shape: [2, 3, 2, 3], paddings: [[0, 0], [1, 2], [2, 1], [0, 0]], sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: every-axis, shape: [1, 2, 2, 3], paddings: [[1, 0], [0, 1], [1, 1], [2, 1]], sweep: {dtype: [float32, int8]}}
  - {name: lowest, dtype: int8, shape: [2, 3], paddings: [[1, 0], [1, 2]], fill: -128, zero_point: 5}
  - {name: minus-infinity, dtype: float32, shape: [3], paddings: [[1, 2]], fill: -.inf}
  - {name: negative-zero, dtype: float32, shape: [1, 2, 2, 1], paddings: [[0, 0], [1, 1], [1, 1], [0, 0]], fill: -0.0}
  - {name: int8-rank-5, dtype: int8, shape: [1, 1, 1, 1, 2], paddings: [[1, 0], [0, 0], [0, 0], [0, 0], [0, 0]],
     known: cmsis-padv2-rank-5}
  - {name: two-fills, shape: [2], paddings: [[1, 1]], alter: {input: 2, input_shape: [2]}, expect: refused}
  - {name: fill-type-differs, shape: [2], paddings: [[1, 1]], alter: {input: 2, input_dtype: int16}, expect: refused}
