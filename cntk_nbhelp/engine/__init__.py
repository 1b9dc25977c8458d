"""Asks the rules about an error, a cell that ran, a crash or a model, and turns their findings into cards.

It never imports CNTK or, unasked, runs the user's code. See `docs/architecture.md` for how to write a rule.
"""
