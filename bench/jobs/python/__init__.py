"""The jobs of scripts/, in Python, for inputs of the benchmark's own kind. Each is a program."""
