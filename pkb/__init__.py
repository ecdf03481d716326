"""The personal knowledge base. It knows nothing of language models or the web."""
