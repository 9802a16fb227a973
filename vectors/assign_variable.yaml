op: ASSIGN_VARIABLE
cases:
  - {name: overwrites, shape: [1, 3, 1, 11], invokes: 4, initial: true, sweep: {dtype: [float32, int8, int16]}}
  - {name: scalar, dtype: int32, shape: []}
  - {name: nan-inf-zero, dtype: float32, shape: [17], values: special}
  - {name: no-value, shape: [3], alter: {inputs: 1}, expect: refused}
