"""Times tensorops and its peers on the same inputs, in the same run."""
