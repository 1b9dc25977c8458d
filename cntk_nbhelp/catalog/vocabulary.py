"""Turn prose into the terms that search compares: stems, set phrases, senses of a word, and words of like meaning."""

import functools
import re
from typing import Dict, List, Set

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_FILLER_TEXT = """
    a about after again all also always am an and any anyone are as at be because been before being but by can cntk
    could did do does doing during even every few for from get gets getting give gives go goes going got had has have
    help here how i if in into is issue it its itself just keep keeps ll m me my now of on or our please problem re
    really s seems should so some still than that the their them then there these they this to too try trying turns up
    use used uses using ve very want was way we were what when where which while who why will with
    without would you your
"""
_FILLER = set(_FILLER_TEXT.split())
# Each of these phrases or marks says what one word does.
_PHRASES = {
    r"\b(?:can|won|don|doesn|didn|isn|aren|wasn|couldn)['’]?t\b|\b(?:cannot|unable to|never|no)\b": "not",
    r"\bstop(?:ped|s)(?= \w+ing\b)|\bno longer\b": "not",
    r"\bc#|\bc sharp\b|(?<!\w)\.net\b": "dotnet",
    r"\bc\+\+": "cpp",
    r"\b(?:google )?colab(?:oratory)?\b": "colab",
    r"\b(?:mac ?os(?: ?x)?|os ?x|macbook|imac)\b": "mac",
    r"\b(?:graphics|video) cards?\b": "gpu",
    r"\bseg(?:mentation)? ?faults?\b|\bsigsegv\b": "segfault",
    r"\bone[- _]?hot\b": "onehot",
    r"\bmini[- ]batch": "minibatch",
    r"\bbatchnorm\b": "batch normalization",
    r"\bnans?\b": "nan",
    r"\b(?:go(?:es|ing)?|went) down\b": "decrease",
    r"\b(?:go(?:es|ing)?|went) up\b": "increase",
    r"\bbl[oe]w(?:s|ing)? up\b": "explode",
    r"\blr\b": "learning rate",
    r"\boom\b": "out of memory",
    r"\bbrainscript\b": "brainscript",
}
_PHRASE = re.compile("|".join(f"({pattern})" for pattern in _PHRASES), re.IGNORECASE)
_PHRASE_WORDS = list(_PHRASES.values())
_IRREGULAR = {"dying": "die", "died": "die", "dies": "die", "frozen": "freeze", "built": "build", "fed": "feed"}
_IRREGULAR.update(found="find", ran="run", reran="rerun", axes="axis", indices="index", matrices="matrix", lost="lose")
_ENDINGS = (r"(?<=..)(?<![siu])s$", r"(?<=...)(?:ing|(?<!e)ed|est)$|(?<=....)(?:ly|ation|ion|ate)$", r"(?<=...)e$")

# The words on a line can stand for each other, though the word that was typed counts for more.
_ALIKE = (
    "crash segfault die dead abort",
    "restart die",
    "stuck constant flat unchanged same stay plateau",
    "change move improve decrease update",
    "learn converge improve",
    "nan inf infinite infinity diverge explode",
    "slow forever ages",
    "hang freeze stuck",
    "memory ram",
    "large larger big bigger huge giant enormous",
    "small smaller tiny",
    "network net model",
    "missing absent lack forgot",
    "gone removed deprecated",
    "old older legacy outdated",
    "resume restore continue",
    "evaluate eval inference predict",
    "prediction output result",
    "build compile",
    "minibatch batch",
    "shape dimension dim size",
    "mismatch differ different disagree match vary incompatible",
    "wrong invalid incorrect bad",
    "corrupt damaged broken malformed truncated",
    "fail error",
    "see detect recognize find",
    "weight parameter",
    "label target",
    "loss criterion cost",
    "accuracy metric",
    "learner optimizer",
    "reader deserializer",
    "image picture photo",
    "splice concatenate concat join",
    "times matmul multiply product",
    "convolution conv cnn",
    "recurrence recurrent rnn lstm gru",
    "init initialize initializer",
    "custom user own",
    "folder directory",
    "version release",
    "save export",
    "gpu cuda",
    "linux ubuntu debian centos",
    "mpi mpiexec mpirun distributed",
    "notebook jupyter",
    "numpy np",
)
# A word with several senses takes the first whose other words stand in the same text.
_SENSES = {
    "kernel": {
        "kernel/cuda": "cuda launch cudnn",
        "kernel/jupyter": "die dead crash restart kill segfault jupyter notebook hang busy interrupt memory install",
        "kernel/filter": "convolution conv filter pooling shape size stride channel input image pad",
    },
}


def words_of(text: str) -> List[str]:
    """Return the words that say something, in lower case. `ImageDeserializer` and `next_minibatch` are two each."""
    text = _PHRASE.sub(lambda found: f" {_PHRASE_WORDS[(found.lastindex or 1) - 1]} ", text)
    return [word for word in map(str.lower, _WORD.findall(text)) if word not in _FILLER]


@functools.lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Return the word without its ending. `-er` stays, since a learner, a trainer and a reader are things."""
    word = _IRREGULAR.get(word, word).replace("isation", "ization")
    for ending in _ENDINGS:
        word = re.sub(ending, "", word)
    word = re.sub(r"(?<=..)([bdgmnprt])\1$", r"\1", word)
    return re.sub(r"(?<=...)y$|(?<=....)at$", lambda found: "i" if found.group() == "y" else "", word)


def senses_in(terms: Set[str]) -> Dict[str, str]:
    """Return the sense that each ambiguous term has among these."""
    found: Dict[str, str] = {}
    for term in terms & _SENSES.keys():
        for sense, signs in _SENSES[term].items():
            if not terms.isdisjoint(map(stem, signs.split())):
                found.setdefault(term, sense)
    return found


def _alike() -> Dict[str, Set[str]]:
    table: Dict[str, Set[str]] = {}
    for line in _ALIKE:
        terms = set(map(stem, line.split()))
        for term in terms:
            table.setdefault(term, set()).update(terms - {term})
    return table


ALIKE = _alike()
KNOWN_WORDS = {word for line in _ALIKE for word in line.split()}
# People say these of any trouble with anything.
VAGUE = set(map(stem, ["not", "work", "fail", "error", "wrong", "bad"]))
