"""Counted terms to feature values: corpus statistics, and the template applied in bulk."""
