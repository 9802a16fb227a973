description: Any board that already runs the runner; extend it with a port
backend: serial
unit: cycles
