"""Maximum entropy over any features. Nothing in this package knows about text.

Read it in this order: events, targets, links, model, problem, gis, iis, lbfgs, dual.
docs/derivation.md is the companion. Equation numbers are those of Li, Zhu and Li, "A ME Model
Based on Feature Template for Chinese Text Categorization".
"""
