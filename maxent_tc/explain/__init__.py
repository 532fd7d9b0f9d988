"""Look inside: why a text got its label, what a model holds, and how training converges."""
