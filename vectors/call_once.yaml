op: CALL_ONCE
cases:
  - {name: first-invoke-only, shape: [2, 3], invokes: 3, sweep: {dtype: [float32, int8, int16]}}
  - {name: several-variables, dtype: int8, shape: [4], variables: 2, invokes: 4}
