"""A model as bytes: its file, and the exported program that carries it."""
