"""What the API takes and gives. Their docstrings and descriptions are its reference page."""
