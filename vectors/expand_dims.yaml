op: EXPAND_DIMS
cases:
  - name: axes
    shape: [2, 3, 5]
    sweep: {dtype: [float32, int8, int16], axis: [-4, -3, -2, -1, 0, 1, 2, 3]}
  - {name: scalar, shape: [], sweep: {dtype: [float32, int8, int16], axis: [-1, 0]}}
  - {name: vector, dtype: int8, shape: [7], sweep: {axis: [-2, -1, 0, 1]}}
  - {name: rank-4, dtype: int8, shape: [2, 1, 3, 2], sweep: {axis: [-5, 2, 4]}}
  - {name: ones, dtype: int16, shape: [1, 1], axis: 1}
  - {name: sequence, dtype: int8, shape: [1, 198, 6], axis: -3}
  # Lengths that leave every tail of a word and of an unrolled loop.
  - name: lengths
    dtype: int8
    axis: 0
    sweep: {shape: [[1], [2], [3], [4], [5], [15], [16], [17], [31], [32], [33], [63], [64], [127], [258]]}
  - {name: wide-lengths, axis: 1, sweep: {dtype: [float32, int16], shape: [[1], [9], [67]]}}
  - {name: extremes, shape: [3, 7], axis: 1, values: extremes, sweep: {dtype: [float32, int8, int16]}}
  - {name: nan-inf-zero, dtype: float32, shape: [5, 9], axis: -1, values: special}
  - {name: axis-as-vector, dtype: int8, shape: [2, 3], axis: 1, alter: {input: 1, input_shape: [1]}}

  - {name: axis-out-of-range, shape: [2, 3], expect: refused, sweep: {axis: [3]}}
  - {name: axis-out-of-range, shape: [2, 3], expect: refused, sweep: {axis: [-4]},
     known: expand-dims-unchecked-axis}
  - {name: axis-int64, shape: [2, 3], axis: 1, alter: {input: 1, input_dtype: int64}, expect: refused}
  - {name: axis-not-constant, shape: [2, 3], axis: 0, alter: {input: 1, input_constant: false},
     expect: refused}
  - {name: axis-rank-2, shape: [2, 3], axis: 1, alter: {input: 1, input_shape: [1, 1]}, expect: refused}
  - {name: no-axis, shape: [2, 3], axis: 1, alter: {inputs: 1}, expect: refused}
  - {name: two-outputs, shape: [2, 3], axis: 1, alter: {outputs: 2}, expect: refused}
  - {name: stored-axis-differs, shape: [2, 3], axis: 1, alter: {output_shape: [1, 2, 3]}, expect: refused}
  - {name: stored-rank-differs, shape: [2, 3], axis: 2, alter: {output_shape: [2, 3]}, expect: refused}
  - {name: stored-length-differs, shape: [2, 3], axis: 1, alter: {output_shape: [2, 1, 4]}, expect: refused}
