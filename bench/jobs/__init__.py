"""Each script in scripts/ against the same job in Python."""
