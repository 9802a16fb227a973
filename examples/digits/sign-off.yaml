cases:
  - name: digits
    model: digits_int8.tflite
    against: digits_float.tflite
    inputs: test.npz:x
    input_scale: 1/255
    labels: test.npz:y
    max_accuracy_drop: 1%       # one percentage point
    max_ms: 5
    max_arena: 8 KiB
