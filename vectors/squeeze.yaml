op: SQUEEZE
cases:
  - {name: every-one, shape: [1, 3, 1, 5], sweep: {dtype: [float32, int8, int16, int32, bool]}}
  - {name: chosen, dtype: int8, shape: [1, 3, 1, 1], sweep: {axes: [[0], [-1], [2, 3]]}}
  - {name: to-scalar, dtype: float32, shape: [1, 1]}
  - {name: nothing-to-do, dtype: int8, shape: [2, 3]}
  - {name: length-not-one, shape: [1, 3], axes: [1], expect: refused}
  - {name: axis-out-of-range, shape: [1, 3], axes: [2], expect: refused}
