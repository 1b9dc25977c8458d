"""The contexts that rules are handed, which join the user's cells to their values at an error, a cell or a crash."""
