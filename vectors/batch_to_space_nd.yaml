op: BATCH_TO_SPACE_ND
cases:
  - {name: blocks, shape: [12, 2, 3, 2], sweep: {dtype: [float32, int8], block_shape: [[1, 1], [2, 3], [4, 1]]}}
  - {name: rank-3, shape: [6, 2, 5], block_shape: [3], crops: [[1, 2]], sweep: {dtype: [float32, int8]}}
  - {name: cropped, shape: [6, 3, 2, 3], block_shape: [2, 3], crops: [[3, 0], [1, 2]], sweep: {dtype: [float32, int8]}}
  - {name: rank-2, shape: [2, 4], block_shape: [2], expect: refused}
  - {name: types-differ, shape: [2, 4, 1], block_shape: [2], alter: {output_dtype: float32}, expect: refused}
