"""Times loading and saving files beside the peers. See README.md."""
