op: DEPTH_TO_SPACE
cases:
  - {name: counting, dtype: int8, shape: [1, 1, 2, 8], block_size: 2,
     values: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  - {name: image, dtype: int8, shape: [1, 10, 10, 27], block_size: 3}
  - name: blocks
    shape: [1, 1, 2, 144]
    sweep: {dtype: [float32, int8], block_size: [1, 2, 3, 4, 6, 12]}
  - name: shapes
    block_size: 2
    sweep:
      dtype: [float32, int8]
      shape: [[1, 1, 1, 4], [1, 1, 5, 12], [1, 5, 1, 12], [3, 2, 3, 8], [2, 3, 1, 20], [1, 1, 35, 4]]
  - name: odd
    block_size: 3
    sweep: {dtype: [float32, int8], shape: [[1, 1, 1, 9], [2, 1, 3, 27], [2, 3, 2, 9], [1, 2, 1, 63]]}
  - name: batches
    shape: [4, 1, 1, 3]
    block_size: 1
    sweep: {dtype: [float32, int8]}
  # A row of a block is one run of bytes: these leave every tail of a word and of a vector.
  - name: runs
    dtype: int8
    block_size: 2
    sweep:
      shape: [[2, 2, 2, 4], [1, 2, 2, 16], [1, 2, 2, 24], [1, 2, 2, 28], [1, 2, 2, 32], [1, 2, 2, 36],
              [2, 1, 2, 64], [1, 1, 2, 68], [1, 1, 2, 132], [1, 1, 2, 268]]
  - name: odd-runs
    dtype: int8
    block_size: 5
    sweep: {shape: [[1, 1, 2, 25], [1, 2, 1, 75], [1, 1, 2, 325]]}
  - name: float-runs
    dtype: float32
    block_size: 2
    sweep: {shape: [[1, 2, 2, 16], [1, 1, 2, 36], [1, 1, 2, 64]]}
  - {name: extremes, shape: [2, 2, 2, 12], block_size: 2, values: extremes, sweep: {dtype: [float32, int8]}}
  - {name: nan-inf-zero, dtype: float32, shape: [2, 1, 1, 36], values: special, sweep: {block_size: [1, 2, 3]}}
  - name: stale-output-shape
    shape: [2, 2, 3, 12]
    block_size: 2
    alter: {output_shape: [2, 2, 3, 12]}
    sweep: {dtype: [float32, int8]}
  - {name: stored-output-too-small, dtype: int8, shape: [2, 2, 3, 12], block_size: 2,
     alter: {output_shape: [1, 1, 1, 1]}, known: depth-to-space-stale-bytes}

  - {name: two-inputs, shape: [1, 1, 1, 4], block_size: 2, alter: {inputs: 2}, expect: refused}
  - {name: two-outputs, shape: [1, 1, 1, 4], block_size: 2, alter: {outputs: 2}, expect: refused}
  # The reference pads this shape with a leading one; a device must refuse it.
  - {name: rank-3, shape: [4, 4, 4], block_size: 2, expect: refused}
  - {name: rank-5, shape: [1, 1, 1, 4, 4], block_size: 2, expect: refused}
  - {name: uneven-channels, block_size: 2, expect: refused, sweep: {shape: [[1, 2, 2, 2], [1, 2, 2, 5], [1, 2, 2, 6]]}}
  - {name: block-zero, shape: [1, 1, 1, 4], block_size: 0, expect: refused}
  - {name: block-negative, shape: [1, 1, 1, 4], block_size: -2, expect: refused}
  - {name: block-squared-overflows, shape: [1, 1, 1, 4], block_size: 65536, expect: refused}
  - {name: types-differ, shape: [1, 1, 1, 4], block_size: 2, alter: {output_dtype: float32},
     expect: refused}
