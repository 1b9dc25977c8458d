"""These modules read the user's data files, each a bounded amount whatever its size, through `opening.py`."""
