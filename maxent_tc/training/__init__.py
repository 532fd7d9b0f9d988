"""Documents to a classifier: count, choose terms, build events, fit, and pack the result."""
