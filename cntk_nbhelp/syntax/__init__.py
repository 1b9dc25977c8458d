"""This package reads the user's cells as text and trees, and changes ranges of them. It knows no name's meaning."""
