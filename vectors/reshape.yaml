op: RESHAPE
cases:
  - {name: flatten, shape: [2, 3, 1, 5], new_shape: [-1, 15], sweep: {dtype: [float32, int8, int16, int32, int64, bool]}}
  - {name: unflatten, dtype: int8, shape: [1, 66], new_shape: [1, 2, 3, 11]}
  - {name: as-option, dtype: int8, shape: [4, 3], new_shape: [2, -1], shape_input: false}
  - {name: to-scalar, dtype: int16, shape: [1, 1], new_shape: []}
  - {name: nan-inf-zero, dtype: float32, shape: [4, 7], new_shape: [28], values: special}
  - {name: count-differs, shape: [2, 3], new_shape: [7], expect: refused}
  - {name: types-differ, shape: [2, 3], new_shape: [6], alter: {output_dtype: int16}, expect: refused}
  - {name: three-inputs, shape: [2, 3], new_shape: [6], alter: {inputs: 3}, expect: refused}
