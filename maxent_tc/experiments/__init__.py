"""Train many models to learn something about them: `compare`, `tune`, `audit` and `trace`."""
