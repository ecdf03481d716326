"""Fonts that draw other characters than those that are stored: in Symbol, "m" is µ."""

_SYMBOL_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_LOW, 0x20))
    | dict(enumerate(_SYMBOL_HIGH, 0xA1))
    | {0xF1: "⟩", 0xF2: "∫"},
    "wingdings": dict(
        zip(b"JLlnoqx\xa7\xa8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹●■☐☐☒▪☐←→➔✗✓☒☑", strict=True)
    ),
}
# Word stores such a character either as it is or moved up to the private use area.
_TABLES = {
    name: table | {0xF000 + code: shown for code, shown in table.items()}
    for name, table in _FONTS.items()
}


def is_symbolic(font: str) -> bool:
    return font.lower() in _TABLES


def as_drawn(text: str, font: str) -> str:
    """The characters that `text` shows as in `font`."""
    return text.translate(_TABLES[font.lower()]) if is_symbolic(font) else text
