"""The sample corpus of the demo."""
