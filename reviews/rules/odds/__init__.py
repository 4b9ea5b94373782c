"""The chance of finishing on time, and the 80% date. No verdict or notice ever looks at them."""
