"""Hold documents out, answer for them with a model that has not seen them, and count the hits."""
