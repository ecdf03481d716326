"""How much a reader takes on. Past a limit it refuses at once."""

from pkb.errors import Unreadable

MB = 1_000_000

MAX_BYTES = 500 * MB  # a PDF, office file or mailbox: mostly pictures when it is large
MAX_TEXT_BYTES = 50 * MB  # any format that is text; the Bible is 4 MB
MAX_UNPACKED_BYTES = 100 * MB  # the markup inside a zip file; pictures are never unpacked
MAX_PDF_PAGES = 20_000
ARTICLE_CHARS = 6000  # a journal's page with less is the abstract, and what stands around it


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"it is larger than {limit // MB} MB")
