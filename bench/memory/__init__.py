"""The peak memory of ops, and the growth of their time."""
