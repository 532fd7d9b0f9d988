"""Text to terms: normalise, segment, filter."""
