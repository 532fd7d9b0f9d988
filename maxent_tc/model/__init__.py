"""A trained text classifier: its file, and text in, prediction out."""
