op: PACK
cases:
  - {name: types, shape: [3, 5], axis: 1, count: 2, sweep: {dtype: [float32, int8, int16, int32, int64]}}
  - {name: axes, dtype: int8, shape: [2, 3, 2], count: 3, sweep: {axis: [0, 2, 3, -1, -4]}}
  - {name: scalars, dtype: int32, shape: [], axis: 0, count: 4}
  - {name: alone, dtype: int8, shape: [5], axis: 0, count: 1}
