op: SPACE_TO_BATCH_ND
cases:
  - {name: blocks, shape: [2, 4, 6, 3], sweep: {dtype: [float32, int8], block_shape: [[1, 1], [2, 3], [4, 2]]}}
  - {name: rank-3, shape: [2, 6, 5], block_shape: [3], sweep: {dtype: [float32, int8]}}
  - {name: padded, shape: [1, 3, 4, 2], block_shape: [2, 3], paddings: [[1, 0], [0, 2]],
     known: space-to-batch-unset-padding, sweep: {dtype: [float32, int8]}}
  - {name: rank-2, shape: [1, 4], block_shape: [2], expect: refused}
  - {name: types-differ, shape: [1, 4, 1], block_shape: [2], alter: {output_dtype: float32}, expect: refused}
