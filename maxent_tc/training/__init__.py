"""Documents to a classifier. Start at `train.py`, and then read `procedure.py`."""
