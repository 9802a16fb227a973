"""`.tflite` to and from a typed graph."""
