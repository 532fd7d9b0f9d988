"""Train many models on one corpus: to compare recipes, tune one, or audit the labels."""
