op: HARD_SWISH
cases:
  - {name: plain, shape: [3, 23], sweep: {dtype: [float32, int8]}}
  # The gate's multiplier is shifted right for a fine scale, and left for a coarse one.
  - {name: scales, shape: [67], zero_point: 20, sweep: {scale: [0.002, 0.008, 0.02, 0.3]}}
  - {name: corners, dtype: float32, shape: [7], values: [-100, -3, -2.999, 0, 2.999, 3, 100]}
