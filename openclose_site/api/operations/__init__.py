"""Each operation finds its rows through `programmes.access`, and writes through an action."""
