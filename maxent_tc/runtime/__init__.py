"""Texts to probabilities, for a model that is already trained."""
