"""Questions about trained models and recipes: how good, where wrong, and how to do better."""
