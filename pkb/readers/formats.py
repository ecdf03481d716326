"""The formats that are read. Raise a version when its reader would now store something else."""

from dataclasses import dataclass

from pkb.content import Reader
from pkb.readers.limits import MAX_BYTES, MAX_TEXT_BYTES


@dataclass(frozen=True)
class Format:
    """A kind of file. Its module's `read` takes text if `is_text`, and bytes otherwise."""

    name: str
    version: int
    module: str  # in this package
    suffixes: str
    media_types: str = ""  # where the bytes alone do not tell
    is_text: bool = True

    @property
    def reader(self) -> Reader:
        return Reader(self.name, self.version)

    @property
    def max_bytes(self) -> int:
        return MAX_TEXT_BYTES if self.is_text else MAX_BYTES


MARKDOWN = Format("Markdown", 1, "markup.markdown", ".md .markdown .mdown")
TEXT = Format("text", 1, "plain.text", ".txt .text")
HTML = Format("HTML", 2, "html", ".html .htm .xhtml")
JATS = Format("JATS", 2, "markup.jats", ".nxml .jats .xml")
PDF = Format("PDF", 2, "pdf", ".pdf", is_text=False)
IMAGE = Format("image", 1, "ocr", ".png .jpg .jpeg .tif .tiff .webp .bmp", is_text=False)
EPUB = Format("EPUB", 1, "markup.epub", ".epub", is_text=False)
DOCX = Format("DOCX", 1, "office.docx", ".docx", is_text=False)
PPTX = Format("PPTX", 1, "office.pptx", ".pptx", is_text=False)
XLSX = Format("XLSX", 1, "office.xlsx", ".xlsx .xlsm", is_text=False)
ODT = Format("ODT", 1, "office.odf", ".odt", is_text=False)
ODP = Format("ODP", 1, "office.odf", ".odp", is_text=False)
ODS = Format("ODS", 1, "office.odf", ".ods", is_text=False)
DOC = Format("DOC", 1, "office.doc", ".doc", is_text=False)
XLS = Format("XLS", 1, "office.xls", ".xls", is_text=False)
RTF = Format("RTF", 1, "office.rtf", ".rtf", is_text=False)

FORMATS = (
    *(MARKDOWN, TEXT, HTML, JATS, PDF, IMAGE, EPUB),
    *(DOCX, PPTX, XLSX, ODT, ODP, ODS, DOC, XLS, RTF),
    Format("CSV", 1, "plain.delimited", ".csv .tsv", "text/csv text/tab-separated-values"),
    Format("subtitles", 1, "plain.subtitles", ".srt .vtt", "text/vtt application/x-subrip"),
    Format("mail", 1, "plain.mail", ".eml .mbox", "message/rfc822 application/mbox", is_text=False),
    Format("notebook", 1, "markup.notebook", ".ipynb", "application/x-ipynb+json"),
    Format("reStructuredText", 1, "markup.rst", ".rst", "text/x-rst"),
    Format("LaTeX", 1, "markup.latex", ".tex .latex", "application/x-tex text/x-tex"),
    Format("Org", 1, "markup.org", ".org", "text/org"),
)
BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes.split()}
BY_MEDIA_TYPE = {name: format_ for format_ in FORMATS for name in format_.media_types.split()}


def named_by(name: str) -> Format | None:
    """The format that a file name's suffix stands for."""
    return BY_SUFFIX.get(name[name.rfind(".") :].lower())
