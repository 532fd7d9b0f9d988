"""Files to documents. `read.py` is the way in, and docs/files-reference.md the manual."""
