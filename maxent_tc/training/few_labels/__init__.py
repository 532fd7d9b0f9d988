"""Steps around the solver that learn from descriptions, word vectors and unlabelled text."""
