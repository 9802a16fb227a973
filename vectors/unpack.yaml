op: UNPACK
cases:
  - {name: types, shape: [3, 2, 5], axis: 1, sweep: {dtype: [float32, int8, int16, int32]}}
  - {name: axes, dtype: int8, shape: [2, 3, 1, 4], sweep: {axis: [0, 2, 3, -1, -3]}}
  - {name: to-scalars, dtype: int32, shape: [3], axis: 0}
