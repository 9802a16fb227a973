"""Hardware-in-the-loop tests and cycle counts for TensorFlow Lite Micro."""
