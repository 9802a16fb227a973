op: SPLIT
cases:
  - {name: types, shape: [2, 3, 10], axis: -1, parts: 2, sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: axes, dtype: int8, shape: [3, 6, 3, 3], parts: 3, sweep: {axis: [0, 1, 2, 3, -4]}}
  - {name: one-part, dtype: int8, shape: [5], axis: 0, parts: 1}
  - {name: axis-out-of-range, shape: [4], axis: 1, parts: 2, expect: refused}
  - {name: axis-not-constant, shape: [4], axis: 0, parts: 2, alter: {input_constant: false}, expect: refused}
  - {name: uneven, shape: [5], axis: 0, parts: 2, expect: refused, known: split-unchecked-parts}
