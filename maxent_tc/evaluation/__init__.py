"""Judge models: test one, compare several, tune a recipe, or audit the labels."""
