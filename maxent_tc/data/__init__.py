"""A small sample corpus for the demo and the docs. Its texts and labels are model-written."""

import os


def sample_path(part: str = "train") -> str:
    """The JSONL file of the part "train" or "test"."""
    return os.path.join(os.path.dirname(__file__), f"{part}.jsonl")
