"""Rank entries by how well they fit a few words."""

import collections
import difflib
import math
import re
from typing import Dict, Iterable, Iterator, List, NamedTuple, Sequence, Set, Tuple

from .entry import AUTHORED, Entry
from .priorities import LEVELS
from .vocabulary import ALIKE, KNOWN_WORDS, VAGUE, senses_in, stem, words_of

MAX_WORDS = 60

_SHORTLIST = 60
_ALIKE_WEIGHT = 0.75  # A word of like meaning counts this much, against the one that was typed.
_SATURATION = 1.5  # Having all the words beats repeating one.
_SUBJECT_WEIGHT = 0.2  # An id or a title says what the entry is about, and a symptom only how it may show.
_SHARE_POWER = 1.5  # This sets how much it costs an entry to leave some of the words unanswered.
_UNASKED_WEIGHT = 0.5  # A phrase that says more than the query is about something narrower.
_PRIOR_WEIGHT = 0.15
_FALLBACK_WEIGHT = 0.8  # Such an entry says only at which stage something failed.
_MIN_SHARE_OF_QUERY = 0.4  # An entry that accounts for less of what was typed does not fit.
_FULL_STRENGTH = 0.6  # A word that is only in the cause accounts for about half of itself.
_MIN_SHARE_OF_BEST = 0.4
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")

# An entry about one of these, by its family or its id, counts for less unless the query has one of the topic's words.
# Those who use BrainScript, Keras or ONNX say so.
_TOPICS = {
    "brainscript": "brainscript ndl mel config exe",
    "build": "build compile make cmake gcc studio",
    "dotnet": "dotnet cpp java nuget unity azure studio",
    "keras": "keras",
    "mpi": "mpi mpiexec mpirun distributed parallel worker nccl",
    "onnx": "onnx export",
    "speech": "speech audio htk mlf scp ctc lattice phone",
    "ctc": "speech audio htk mlf ctc blank phone forward",
    "gpu": "gpu cuda cudnn cublas curand cusparse nvidia device driver cpu",
}
_UNNAMED_TOPIC_WEIGHT = 0.75
_HEADLINE_WEIGHT = 2  # An id and a title have this weight.
_PASSING_WORD_WEIGHT = 0.5  # People name their data set, model or machine, which no entry is about.


class _QueryWord(NamedTuple):
    """This is one word of a query."""

    forms: Dict[str, float]  # These terms answer it, each with how well.
    rarity: float
    is_subject: bool = True  # Some entry is about it; it is neither vague nor only mentioned in passing.
    is_absent: bool = False  # No entry has it.


class Index:
    """This records, for each term, how strongly each entry has it."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)
        self._postings: Dict[str, Dict[int, float]] = collections.defaultdict(dict)
        self._spellings = set(KNOWN_WORDS)
        for number, entry in enumerate(self._entries):
            for weight, texts in _weighted_texts(entry):
                words = set(words_of(_PLACEHOLDER.sub(" ", "\n".join(texts))))
                self._spellings |= words
                terms = set(map(stem, words))
                for term in terms.union(senses_in(terms).values()):
                    self._postings[term][number] = self._postings[term].get(number, 0) + weight

    def rank(self, query: str) -> List[Entry]:
        """Return the entries that fit, best first."""
        words = words_of(query)[:MAX_WORDS]
        terms = [stem(known) for at, word in enumerate(words, 1) for known in self._respelled(word, at == len(words))]
        senses = senses_in(set(terms))
        sought = [self._query_word(senses.get(term, term)) for term in sorted(set(terms))]
        if sum(word.is_absent for word in sought) > sum(word.is_subject for word in sought):
            return []
        whole = sum(word.rarity for word in sought)
        scores: Dict[int, float] = collections.defaultdict(float)
        shares: Dict[int, float] = collections.defaultdict(float)
        for word in sought:
            for number, strength in self._strengths(word).items():
                scores[number] += word.rarity * strength
                shares[number] += word.rarity * min(1, strength / _FULL_STRENGTH) / whole
        shortlist = sorted(scores, key=lambda number: (-scores[number], number))[:_SHORTLIST]
        shortlist = [number for number in shortlist if shares[number] >= _MIN_SHARE_OF_QUERY]
        for number in shortlist:
            entry = self._entries[number]
            subject = max(self._likeness(sought, phrase) for phrase in (entry.id, entry.title))
            symptom = max((self._likeness(sought, phrase) for phrase in entry.symptoms), default=0)
            likeness = max(subject, symptom) + _SUBJECT_WEIGHT * subject
            scores[number] *= (1 + likeness) * _prior(entry, terms) * shares[number] ** _SHARE_POWER
        shortlist.sort(key=lambda number: -scores[number])
        return [self._entries[one] for one in shortlist if scores[one] >= _MIN_SHARE_OF_BEST * scores[shortlist[0]]]

    def _query_word(self, term: str) -> _QueryWord:
        forms = {**dict.fromkeys(ALIKE.get(term, ()), _ALIKE_WEIGHT), term: 1.0}
        weights = [weight for form in forms for weight in self._postings.get(form, {}).values()]
        if max(weights, default=0) < _HEADLINE_WEIGHT:
            return _QueryWord(forms, _PASSING_WORD_WEIGHT * self._rarity(term), False, is_absent=not weights)
        # A rare word for a common thing tells less than its own rarity suggests.
        return _QueryWord(forms, (self._rarity(term) + min(map(self._rarity, forms))) / 2, term not in VAGUE)

    def _rarity(self, term: str) -> float:
        return math.log(1 + len(self._entries) / (5 + len(self._postings.get(term, ()))))

    def _strengths(self, word: _QueryWord) -> Dict[int, float]:
        """Return, from 0 to 1, how strongly each entry has the word in its best form."""
        strengths: Dict[int, float] = {}
        for term, fit in word.forms.items():
            for number, weight in self._postings.get(term, {}).items():
                strengths[number] = max(strengths.get(number, 0), fit * weight / (weight + _SATURATION))
        return strengths

    def _likeness(self, sought: Sequence[_QueryWord], phrase: str) -> float:
        """Return, from 0 to 1, how nearly the phrase says what the query does and no more."""
        terms = set(map(stem, words_of(phrase)))
        senses = senses_in(terms)
        meant = terms.union(senses.values())
        shared = sum(word.rarity * max(word.forms.get(term, 0) for term in {"", *meant}) for word in sought)
        unasked = [term for term in terms if not _is_sought({term, senses.get(term, term)}, sought)]
        return shared / (sum(word.rarity for word in sought) + _UNASKED_WEIGHT * sum(map(self._rarity, unasked)))

    def _respelled(self, word: str, may_be_unfinished: bool) -> List[str]:
        """Return the word, or the known one that it is a slip for or the start of, or the two that it is made of."""
        if stem(word) in self._postings or stem(word) in ALIKE or not 4 <= len(word) <= 30 or word.isdigit():
            return [word]
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
        guesses = [known for known in swapped if known in self._spellings]
        if not guesses and len(word) > 4:
            near = [known for known in self._spellings if known[0] == word[0] and abs(len(known) - len(word)) < 3]
            guesses = difflib.get_close_matches(word, near, 1, 0.87)
        if not guesses and may_be_unfinished:
            guesses = sorted(known for known in self._spellings if known.startswith(word))
        halves = ([word[:at], word[at:]] for at in range(3, len(word) - 3))
        return guesses[:1] or next((pair for pair in halves if self._spellings.issuperset(pair)), [word])


def _is_sought(terms: Set[str], sought: Sequence[_QueryWord]) -> bool:
    return any(not terms.isdisjoint(word.forms) for word in sought)


def _weighted_texts(entry: Entry) -> Iterator[Tuple[float, Sequence[str]]]:
    """Yield the texts of an entry that are searched, each group with its weight."""
    yield 2.5, entry.symptoms
    yield _HEADLINE_WEIGHT, [entry.id]
    yield _HEADLINE_WEIGHT, [entry.title]
    yield 1.5, [entry.family]
    yield 1, [*entry.patterns, *entry.pasted_patterns]
    yield 0.7, [entry.cause, *(case.title for case in entry.cases)]
    yield 0.4, [*entry.shared_patterns, *(fix.title for fix in entry.fixes), *(case.cause for case in entry.cases)]


def _prior(entry: Entry, typed: Sequence[str]) -> float:
    """Return how likely the mistake is, whatever the words. Common ones have gathered more reports and examples."""
    if entry.family == AUTHORED:
        return 1.4  # An author wrote it for these very readers.
    signs = len(entry.sources) + len(entry.reported) + len(entry.reproductions) + len(entry.symptoms)
    prior = 1 + _PRIOR_WEIGHT * math.log(1 + signs)
    if entry.priority <= LEVELS["fallback"]:
        prior *= _FALLBACK_WEIGHT
    for topic in _TOPICS.keys() & {entry.family, *entry.id.split("-")}:
        if set(map(stem, _TOPICS[topic].split())).isdisjoint(typed):
            return prior * _UNNAMED_TOPIC_WEIGHT
    return prior
