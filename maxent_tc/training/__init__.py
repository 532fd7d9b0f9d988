"""Documents to a classifier. Start at `train.py`, and then read `job.py` and `procedure.py`."""
