"""Works out what the user's code means: which binding a name sees, what a value is and came from, whose a call is.

`Program` holds the one tracer, evaluator and resolver, and `Expr` is how rules ask them. No user code is ever run.
"""
