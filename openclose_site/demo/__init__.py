"""An invented portfolio, dated from today, and the means to show it."""
