op: TANH
cases:
  - {name: plain, shape: [3, 23], sweep: {dtype: [float32, int8, int16]}}
  - {name: scales, shape: [67], sweep: {scale: [0.015625, 0.2]}}
  - {name: int16-scales, dtype: int16, shape: [67], sweep: {scale: [0.00006, 0.000244140625, 0.00048828125]}}
  - {name: special, dtype: float32, shape: [48], values: special}
  - {name: int16-zero-point, dtype: int16, shape: [4], zero_point: 1, expect: refused}
  - {name: types-differ, shape: [4], alter: {output_dtype: int16}, expect: refused}
