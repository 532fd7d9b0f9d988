"""Write a model, and the code that classifies with it, as one file that needs nothing else."""
