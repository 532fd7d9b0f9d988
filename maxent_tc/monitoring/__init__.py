"""Watch a model that is in use: notice drift, and draw a sample for a person to check."""
