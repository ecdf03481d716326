"""Bytes to text."""

import chardet

from pkb.errors import Unreadable


def decode(data: bytes, charset: str = "") -> str:
    """The text in `data`. `charset` is what a server says it is."""
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise Unreadable("it is binary data, not text")
    return data.decode(encoding, "replace").removeprefix("\ufeff")
