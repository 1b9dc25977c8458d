"""This package holds all that knows IPython: the exception hook, the record of cells, and the publishing of cards."""
