"""Where sentences end."""

import re

import sentencex

# A cut after an abbreviation can reverse a sentence: "It is false that M. | Dupont stole it."
# Two sentences left joined do no harm, so wherever the splitter may be wrong, it is overruled.
_ABBREVIATIONS = """incl excl approx assoc dept est fig figs eq ref vol vols no nos pp al cf vs viz
    resp prof gov sen rep rev gen col lt sgt capt hon pres inc corp ltd bros univ ave mme mlle sra
    bzw ca vgl ggf evtl inkl sog mio mrd abb nr"""
_DOUBTFUL = re.compile(
    rf"(?<![\w'’°/])(?:[^\W\d]|[A-Z][a-z]|(?i:{'|'.join(_ABBREVIATIONS.split())}))\.\s*$"
)
_NUMBER = re.compile(r"[\d.]+\s*|[ivx]+\.\s*")
_MARKER = re.compile(r"(?<!\S)(?:\(?(?:\d{1,3}|[A-Za-z]|[ivxIVX]{2,5}|([a-z])\1)\)|[•◦▪●·])(?=\s)")
_ORDINAL = re.compile(r"(?<![\d.,])\d{1,2}\.\s*$")
_ORDINALS_TAKE_A_STOP = ("de", "da", "no", "fi", "et", "cs", "sk", "sl", "hr", "hu", "pl", "tr")


def sentence_ends(text: str, language: str) -> list[int]:
    """The offset after each sentence of a paragraph. The last is the paragraph's length."""
    ends = [0]
    # The splitter would cut before each marker, as in "three (3) days", and nowhere between two.
    unmarked = _MARKER.sub(lambda marker: "X" * len(marker[0]), text)
    for found in sentencex.get_sentence_boundaries(language, unmarked):
        end = found["end_index"]
        window = max(end - 12, 0), end
        doubtful = _DOUBTFUL.search(text, *window) or (
            language in _ORDINALS_TAKE_A_STOP and _ORDINAL.search(text, *window)
        )
        opens_with_capital = text[ends[-1] : ends[-1] + 2].strip()[:1].isupper()
        goes_on = opens_with_capital and text[end : end + 2].strip()[:1].islower()
        in_code = text.count("`", ends[-1], end) % 2 and text.find("`", end, end + 200) >= 0
        is_number = end < 12 and _NUMBER.fullmatch(text, 0, end)  # of an item or a clause
        if end < len(text) and not (is_number or doubtful or goes_on or in_code):
            ends.append(end)
    return [*ends[1:], len(text)]
