op: SPACE_TO_DEPTH
cases:
  - {name: counting, dtype: int8, shape: [1, 2, 4, 2], block_size: 2,
     values: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  - {name: image, dtype: int8, shape: [1, 32, 32, 3], block_size: 2}
  - name: blocks
    shape: [1, 12, 12, 1]
    sweep: {dtype: [float32, int8], block_size: [1, 2, 3, 4, 6, 12]}
  - name: shapes
    block_size: 2
    sweep:
      dtype: [float32, int8]
      shape: [[1, 2, 2, 1], [1, 2, 10, 3], [1, 10, 2, 3], [3, 4, 6, 2], [2, 6, 2, 5], [1, 2, 70, 1]]
  - name: odd
    block_size: 3
    sweep: {dtype: [float32, int8], shape: [[1, 3, 3, 1], [2, 3, 9, 3], [2, 9, 6, 1], [1, 6, 3, 7]]}
  - name: batches
    shape: [4, 1, 1, 3]
    block_size: 1
    sweep: {dtype: [float32, int8]}
  # A row of a block is one run of bytes: these leave every tail of a word and of a vector.
  - name: runs
    dtype: int8
    block_size: 2
    sweep:
      shape: [[2, 4, 4, 1], [1, 4, 4, 4], [1, 4, 4, 6], [1, 4, 4, 7], [1, 4, 4, 8], [1, 4, 4, 9],
              [2, 2, 4, 16], [1, 2, 4, 17], [1, 2, 4, 33], [1, 2, 4, 67]]
  - name: odd-runs
    dtype: int8
    block_size: 5
    sweep: {shape: [[1, 5, 10, 1], [1, 10, 5, 3], [1, 5, 10, 13]]}
  - name: float-runs
    dtype: float32
    block_size: 2
    sweep: {shape: [[1, 4, 4, 4], [1, 2, 4, 9], [1, 2, 4, 16]]}
  - {name: extremes, shape: [2, 4, 4, 3], block_size: 2, values: extremes, sweep: {dtype: [float32, int8]}}
  - {name: nan-inf-zero, dtype: float32, shape: [2, 6, 6, 1], values: special, sweep: {block_size: [1, 2, 3]}}
  - name: stale-output-shape
    shape: [2, 4, 6, 3]
    block_size: 2
    alter: {output_shape: [2, 4, 6, 3]}
    sweep: {dtype: [float32, int8]}
  - {name: stored-output-too-small, dtype: int8, shape: [2, 4, 6, 3], block_size: 2,
     alter: {output_shape: [1, 1, 1, 1]}, known: space-to-depth-stale-bytes}

  - {name: two-inputs, shape: [1, 2, 2, 1], block_size: 2, alter: {inputs: 2}, expect: refused}
  - {name: no-input, shape: [1, 2, 2, 1], block_size: 2, alter: {inputs: 0}, expect: refused}
  - {name: two-outputs, shape: [1, 2, 2, 1], block_size: 2, alter: {outputs: 2}, expect: refused}
  - {name: rank-3, shape: [2, 2, 2], block_size: 2, expect: refused}
  - {name: rank-5, shape: [1, 2, 2, 2, 1], block_size: 2, expect: refused}
  - {name: uneven-height, shape: [1, 3, 4, 1], block_size: 2, expect: refused}
  - {name: uneven-width, shape: [1, 4, 3, 1], block_size: 2, expect: refused}
  - {name: block-too-large, shape: [1, 2, 2, 1], block_size: 4, expect: refused}
  - {name: block-zero, shape: [1, 2, 2, 1], block_size: 0, expect: refused,
     known: space-to-depth-unchecked-block}
  - {name: block-negative, shape: [1, 2, 2, 1], block_size: -2, expect: refused}
  - {name: types-differ, shape: [1, 2, 2, 1], block_size: 2, alter: {output_dtype: float32},
     expect: refused}
