"""Attempts to make the product misbehave. Each has a control that shows that it can fail."""
