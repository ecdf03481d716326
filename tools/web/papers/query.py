"""A question as words for services that require every word, and treat punctuation as syntax."""

import regex

from pkb.search.terms import function_words, language

MAX_WORDS = 10
FEWEST_WORDS = 2

_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+(?:(?:-|(?<=\d)\.(?=\d))[\p{L}\p{N}\p{M}]+)*")
# These say that research is wanted, and not what it is about.
_ASKING = frozenset(
    """according anything between evidence explain find findings found know known latest
    literature paper papers please published really recent research say says show shown shows
    studies study suggest suggests summarise summarize tell us versus vs whether""".split()  # noqa: SIM905
)


def words_of(query: str) -> list[str]:
    """In lower case, since AND, OR and NOT are operators."""
    skipped = function_words(language(query)) | _ASKING
    every = [word[:50] for word in _WORD.findall(query)]

    def is_kept(index: int, word: str) -> bool:
        is_name = index > 0 and word.isupper() and not query.isupper()  # "WHO", "vitamin A"
        return word.lower() not in skipped or (is_name and word not in ("I", "AND", "OR", "NOT"))

    kept = [word for index, word in enumerate(every) if is_kept(index, word)] or every
    return _longest(list(dict.fromkeys(map(str.lower, kept))), MAX_WORDS, query)


def fewer(words: list[str], query: str) -> list[str]:
    """For a search that found nothing: the half of its words that are likeliest to be its topic."""
    return _longest(words, max((len(words) + 1) // 2, FEWEST_WORDS), query)


def _longest(words: list[str], number: int, query: str) -> list[str]:
    """In their order. Names, acronyms and codes count as long, and plain figures as short."""
    names = {word.lower() for word in _WORD.findall(query) if not word[1:].islower()}

    def weight(word: str) -> int:
        return 0 if word.isdigit() else len(word) + 8 * (word in names)

    best = sorted(words, key=weight, reverse=True)[:number]
    return [word for word in words if word in best]
