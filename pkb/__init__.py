"""The personal knowledge base. It knows nothing of language models or the web."""

from pkb.base import PKB, Hit
from pkb.errors import QuothError

__all__ = ["PKB", "Hit", "QuothError"]
