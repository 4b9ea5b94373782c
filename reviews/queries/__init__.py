"""Everything that reads how programmes stand."""
