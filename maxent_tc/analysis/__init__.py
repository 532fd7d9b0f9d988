"""Questions about one model or one training run: how good, where wrong, and why."""
