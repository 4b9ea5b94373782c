"""Review extracts with their key: built from labelled notes, or brought by the user."""
