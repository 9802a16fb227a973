op: SPLIT_V
cases:
  - {name: halves, dtype: int8, shape: [1, 15, 1, 64], axis: 3, sizes: [32, 32]}
  - name: axes
    shape: [3, 3, 3, 3]
    sizes: [1, 2]
    sweep: {dtype: [float32, int8, int16, int32], axis: [0, 1, 2, 3]}
  - {name: negative-axes, dtype: int8, shape: [2, 3, 4, 5], sizes: [1, -1], sweep: {axis: [-4, -3, -2, -1]}}
  - name: inferred
    shape: [2, 7, 3]
    axis: 1
    sweep: {dtype: [float32, int8], sizes: [[-1], [-1, 2, 1], [2, -1, 1], [2, 1, -1]]}
  - name: empty-part
    shape: [2, 5]
    axis: 1
    sweep: {dtype: [int8, int32], sizes: [[0, 5], [2, 0, 3], [5, 0], [5, -1]]}
  - {name: empty-part-of-a-vector, dtype: int8, shape: [5], axis: 0, sizes: [2, 0, 3]}
  - {name: one-element, shape: [1], axis: 0, sizes: [1], sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: vector, shape: [9], axis: -1, sizes: [4, 5], sweep: {dtype: [int8, int16]}}
  - {name: rank-5, dtype: int16, shape: [2, 1, 4, 2, 3], axis: 2, sizes: [3, 1]}
  - {name: many-parts, dtype: int8, shape: [2, 12], axis: 1, sizes: [1, 2, 1, 1, 3, 1, 1, 1, 1]}
  # Runs that start at every offset within a word, and leave every tail.
  - name: runs
    dtype: int8
    shape: [5, 24]
    axis: 1
    sweep: {sizes: [[1, 23], [2, 22], [3, 21], [4, 20], [5, 19], [6, 7, 11], [8, 16], [9, 15], [12, 12]]}
  - {name: long-runs, dtype: int8, shape: [4, 131], axis: 1, sweep: {sizes: [[64, 67], [17, 33, 81]]}}
  - {name: wide-runs, shape: [3, 21], axis: 1, sizes: [1, 3, 17], sweep: {dtype: [float32, int16, int32]}}
  - {name: extremes, shape: [3, 7], axis: 1, sizes: [3, 4], values: extremes,
     sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: nan-inf-zero, dtype: float32, shape: [6, 6], sizes: [1, 5], values: special, sweep: {axis: [0, 1]}}
  - {name: axis-as-vector, dtype: int8, shape: [2, 3], axis: 1, sizes: [1, 2], alter: {input: 2, input_shape: [1]}}

  - {name: two-inputs, shape: [4], axis: 0, sizes: [2, 2], alter: {inputs: 2}, expect: refused}
  - {name: four-inputs, shape: [4], axis: 0, sizes: [2, 2], alter: {inputs: 4}, expect: refused}
  - {name: axis-not-constant, shape: [4], axis: 0, sizes: [2, 2], alter: {input: 2, input_constant: false},
     expect: refused}
  - {name: axis-out-of-range, shape: [4, 4], sizes: [2, 2], expect: refused, sweep: {axis: [2, -3]}}
  - {name: parts-too-long, shape: [4], axis: 0, sizes: [3, 3], expect: refused, known: split-v-unchecked-sizes}
  - {name: parts-too-short, shape: [4], axis: 0, sizes: [1, 1], expect: refused, known: split-v-unchecked-sizes}
  - {name: two-inferred, shape: [4], axis: 0, sizes: [-1, 4, -1], expect: refused,
     known: split-v-unchecked-sizes}
  - {name: inferred-is-negative, shape: [4], axis: 0, sizes: [5, -1], expect: refused,
     known: split-v-unchecked-sizes}
  - {name: stored-part-differs, shape: [4], axis: 0, sizes: [2, 2], alter: {output: 1, output_shape: [1]},
     expect: refused, known: split-v-unchecked-sizes}
  - {name: fewer-outputs-than-sizes, shape: [4], axis: 0, sizes: [2, 2], alter: {outputs: 1},
     expect: refused, known: split-v-unchecked-sizes}
  - {name: sizes-disagree-with-parts, shape: [4], axis: 0, sizes: [2, 3], alter: {output: 1, output_shape: [2]},
     expect: refused, known: split-v-unchecked-sizes}
  # A kernel may have a path for each length of run, so no length up to 21 is left out.
  - {name: short-runs, dtype: int8, shape: [3, 77], axis: 1, sizes: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
  - {name: middling-runs, dtype: int8, shape: [3, 153], axis: 1, sizes: [13, 14, 15, 16, 17, 18, 19, 20, 21]}
