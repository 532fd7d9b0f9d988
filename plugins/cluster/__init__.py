"""Training on a cluster: counts and events whose bulk stays on the workers, in parts.

This process keeps the vocabulary, the weights, and a few numbers for each document. So the code
that validates, chooses the prior and calibrates is the same as for one process.
"""
