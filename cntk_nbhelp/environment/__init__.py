"""Build a Python environment in which CNTK works (`builder`), or say why it does not work in one (`doctor`)."""


class SetupError(Exception):
    """An environment could not be built or removed; the message says why and what to do."""
