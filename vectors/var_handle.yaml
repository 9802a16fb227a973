op: VAR_HANDLE
cases:
  - {name: each-name-its-own, dtype: int8, shape: [5], invokes: 5, sweep: {variables: [2, 4]}}
  - {name: same-name-in-two-subgraphs, dtype: int8, shape: [5], variables: 3, invokes: 4, initial: true}
