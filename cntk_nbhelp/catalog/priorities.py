"""These are the named levels of an entry's `priority`. Of the entries that match, the higher is asked first."""

# Such an entry explains a general complaint of Python's. Even its rule gives way to any entry that knows the message.
FALLBACK = -10
# Such an entry tells only the stage at which something failed, so it comes after the other errors of a log.
LAST_RESORT = -20

LEVELS = {
    "first": 6,
    "very-early": 5,
    "earlier": 3,
    "early": 1,
    "late": -1,
    "later": -4,
    "fallback": FALLBACK,
    "last-resort": LAST_RESORT,
}
