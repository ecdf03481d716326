"""Words as search sees them. The index, queries, ranking and highlighting all use `terms`."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from itertools import chain, repeat

import regex
import Stemmer

# Scripts with no spaces between words, and Korean, whose particles join on. They are indexed
# as single characters and overlapping pairs, which needs no dictionary.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = r"\p{L}\p{N}\p{M}"
_WORD = regex.compile(rf"[[{_LETTER}]--[{_UNSPACED}]]+|[[{_LETTER}]&&[{_UNSPACED}]]+", regex.V1)
_WORD_OR_CHARACTER = regex.compile(_WORD.pattern.removesuffix("+"), regex.V1)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_JOINED_YEAR = regex.compile(r"(?<=\p{L})(?:19|20)\d\d(?!\d)|(?<!\d)(?:19|20)\d\d(?=\p{L})")
_ACCENT = regex.compile("[\u0300-\u036f]")
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}")

# Published English lists also hold words such as "research" and "world", which people search for.
_ENGLISH = frozenset(
    """a about also am an and any are as at be because been being but by can could did do does
    doing for from had has have he her here him his how i if in into is it its many me much my
    not of on onto or our s she should so some such t than that the their them then there these
    they this those to upon was we were what when where which while who whom whose why will with
    would you your""".split()  # noqa: SIM905
)
# As terms. "t" is what is left of "n't".
NEGATIONS = frozenset(
    "no not never none nor noth without t nicht kein keinen ne pas non 不 没 未".split()  # noqa: SIM905
) | {"unknown", "unclear", "unavail"}


def terms(text: str, code: str = "en") -> list[str]:
    """Every word of the text, in order, without case, accents or this language's endings."""
    return list(chain.from_iterable(map(_terms_of, text.split(), repeat(stemmer_for(code)))))


@cache
def stemmer_for(code: str) -> str:
    """The language whose stemmer serves this one. Text in any other has English words among it."""
    try:
        Stemmer.Stemmer(code, 0)
    except KeyError:
        return "en"
    return code


def words(text: str, code: str = "en") -> list[tuple[tuple[int, int], str]]:
    """Each word's span and term, in order. In a script with no spaces, each character is one."""
    return [
        (found.span(), term)
        for found in _WORD_OR_CHARACTER.finditer(text)
        for term in _terms_of(found[0], stemmer_for(code))[:1]
    ]


def function_words(language: str) -> Set[str]:
    return _ENGLISH if language == "en" else _foreign().get(language, set())


def keywords(query: str, code: str = "en") -> list[str]:
    """The distinct terms of a query, for finding text in the language `code`.

    Its function words are left out, unless it has no others. "FY2018" stands for 2018 too.
    """
    skipped = function_words(language(query))
    kept = [
        term
        for word in _WORD.findall(query) + _JOINED_YEAR.findall(query)
        if _is_acronym(word, query) or word.lower() not in skipped
        for term in _terms_of(word, stemmer_for(code))
        if not (_IS_UNSPACED.match(term) and term in skipped)
    ]
    return list(dict.fromkeys(kept or terms(query, code)))


def matches(text: str, query: str) -> Iterator[tuple[int, int]]:
    """The spans of the text that match a keyword of the query."""
    code = stemmer_for(language(text))
    wanted = set(keywords(query, code))
    pairs = any(len(term) == 2 and _IS_UNSPACED.match(term) for term in wanted)
    for word in _WORD.finditer(text):
        if _IS_UNSPACED.match(word[0]):
            width = 2 if pairs else 1
            for start in range(word.start(), word.end() - width + 1):
                if _fold(text[start : start + width]) in wanted:
                    yield start, start + width
        elif wanted.intersection(_terms_of(word[0], code)):
            yield word.span()


def language(text: str) -> str:
    """The ISO 639-1 code that the text's function words point to; "und" if it is not Latin and
    they point nowhere. Latin text that gives no clue, such as a list of names, counts as English.
    """
    sample = text[:1500].lower()
    pieces = sample.split()
    spaced = len(pieces) > max(len(sample) / 9, 20)  # not a few English words among Chinese
    if spaced and sum(map(_ENGLISH.__contains__, pieces)) * 5 >= len(pieces):
        return "en"  # most text is settled here, in a tenth of the time
    words = _WORD.findall(sample)
    english = sum(word in _ENGLISH for word in words)
    latin = sample.isascii() or len(_NOT_LATIN.findall(sample)) * 3 <= sum(map(len, words))
    if (latin and english * 4 >= len(words)) or (sample.isascii() and len(words) <= 3):
        return "en"
    if not latin and _KANA.search(sample):
        return "ja"
    if not latin and _HAN.search(sample):
        return "zh"
    counts = Counter(word for word in words if len(word) > 1 and word.isalpha())
    votes = Counter(
        {
            code: sum(counts[word] for word in listed.intersection(counts))
            for code, listed in _foreign().items()
        }
    )
    for code, count in votes.most_common(1):
        if count > max(english, 1) and count * 5 >= len(words):
            return code
    return "en" if latin else "und"


def _is_acronym(word: str, query: str) -> bool:
    return len(word) > 1 and word.isupper() and not query.isupper()  # "WHO", "IT"


def _fold(word: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", bare).casefold()


@lru_cache(maxsize=100_000)
def _terms_of(word: str, code: str = "en") -> tuple[str, ...]:
    stemmer = Stemmer.Stemmer(code, 0)  # cheap to make, and not safe to share among threads
    found: list[str] = []
    # Split before folding, which would join "™" to its word, and after, as it makes two of "½".
    folded = word.lower() if word.isascii() else _fold(" ".join(_WORD.findall(word)))
    for part in _WORD.findall(folded):
        if _IS_UNSPACED.match(part):
            found += [*part, *(part[i : i + 2] for i in range(len(part) - 1))]
        else:
            found.append(stemmer.stemWord(part))
    return tuple(found)


@cache
def _foreign() -> dict[str, set[str]]:
    """The function words of every language but English."""
    import stopwordsiso

    return {code: stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs() - {"en"})}
