"""The ways of answering that are compared, on the same readings."""
