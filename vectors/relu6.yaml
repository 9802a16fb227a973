op: RELU6
cases:
  - {name: float, dtype: float32, shape: [48], sweep: {values: [random, special]}}
  - {name: int8, shape: [3, 13], zero_point: -60, sweep: {scale: [0.01, 0.047]}}
  - {name: int16, dtype: int16, shape: [3, 13], scale: 0.00026}
  - {name: new-quantization, shape: [39], scale: 0.06, zero_point: 0, output_scale: 0.0235, output_zero_point: -128,
     known: relu6-output-quantization}
