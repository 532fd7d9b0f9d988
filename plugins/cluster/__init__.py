"""Training and classifying on any `Cluster`.

The bulk of a corpus stays on the workers, in parts. The caller keeps the vocabulary, the weights
and a few numbers for each document, and runs the same training procedure as without a cluster.
"""
