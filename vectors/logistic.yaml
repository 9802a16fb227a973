op: LOGISTIC
cases:
  - {name: plain, shape: [3, 23], sweep: {dtype: [float32, int8, int16]}}
  - {name: scales, shape: [67], sweep: {scale: [0.0625, 0.2]}}
  - {name: extremes, shape: [24], values: extremes, scale: 0.03, sweep: {zero_point: [-128, 127]}}
  # 2**-12 needs no multiplier; the other reaches past the end of the table.
  - {name: int16-scales, dtype: int16, shape: [67], sweep: {scale: [0.000244140625, 0.0004]}}
  - {name: tails, dtype: float32, shape: [8], values: [-120, -90, -9.5, -8.9, 0, 16.5, 17, 120]}
  - {name: wrong-zero-point, shape: [4], output_zero_point: 0, expect: refused}
  - {name: wrong-scale, dtype: int16, shape: [4], output_scale: 0.001, expect: refused}
