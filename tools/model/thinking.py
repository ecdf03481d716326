"""The reasoning that some local models write into their replies."""

import re

_THINKING = re.compile(r"(`[^`\n]+`)|<(think|thinking)>.*?(?:</\2>|\Z)", re.DOTALL | re.IGNORECASE)


def without_thinking(text: str) -> str:
    """The text outside the tags. A chat template may have supplied the opening one."""
    text = _THINKING.sub(lambda found: found[1] or "", text)
    return re.split(r"(?i)(?<!`)</think(?:ing)?>(?!`)", text)[-1].strip()
