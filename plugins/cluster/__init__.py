"""Training and classifying on any `Cluster`.

The rows of a corpus stay on the workers, in parts, and the trainer sums over them. The caller
keeps the vocabulary, the weights and a few numbers for each document, and runs the same training
procedure as without a cluster.
"""
