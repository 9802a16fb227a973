op: READ_VARIABLE
cases:
  - {name: delay, shape: [2, 7], sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: zero-point-at-first, dtype: int8, shape: [3], zero_point: -128, invokes: 2}
