"""A quotation with the neighbours that its meaning depends on."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pkb.document import Sentence

LED_TO_CHARS = 250
VERDICT_CHARS = 160

_COLON = (":", "：")
_PRONOUN = re.compile(
    r"(?:\w+, )?(?:he|she|it|they|his|her|its|their|this|these|those|that|such|er|sie|il|elle)\b"
    r"|[他她它这其]|彼|[そこ][のれ]",
    re.IGNORECASE,
)
_UNTRUE = (
    r"false|wrong|untrue|incorrect|mistaken|misleading|nonsense|outdated|obsolete|debunked"
    r"|disproved|disproven|refuted|retracted|(?:not|n['’]t|no longer) (?:\w+ )?(?:true|correct|so"
    r"|right|accurate|the case)|myth|misconception|hoax|falsch|stimmt nicht|faux|fals[oa]"
)
# "This is false.", "Not so.", "That claim turned out to be wrong.", "Changed our minds."
_VERDICT = re.compile(
    rf"\W*(?:(?:but|however|in fact|actually|sadly|unfortunately|yet),? )?"
    rf"(?:(?:(?:this|that|these|those|both|das|dies|c['’]est|esto|eso)\b(?:\W+\w+){{0,6}}?"
    rf"|(?:it|they)\b(?:\W+\w+){{0,2}}?)\W*(?:{_UNTRUE})\b"
    rf"|(?:(?:fact|verdict|rating|answer): )?(?:{_UNTRUE})[.!]|(?:\w+ )?changed (?:our|my) minds?)",
    re.IGNORECASE,
)
# "Here is a common myth.", before the myth.
_WARNING = re.compile(
    r"\b(?:myths?|misconceptions?|hoax|fallac(?:y|ies)|(?:false|wrong|bad) (?:claim|belief|advice))"
    r"\W*$",
    re.IGNORECASE,
)


def in_context(quotation: Sequence[Sentence]) -> list[Sentence]:
    """With the lead-in just before it, and a sentence just after it that takes it back."""
    whole = list(quotation)
    first, last = whole[0], whole[-1]
    before = _before(first)
    if before and len(before.text) <= VERDICT_CHARS and first.kind == "prose":
        # A list's lead-in is in its items' locators, and is shown with each of them.
        leads_in = before.text.endswith(_COLON) and not first.locator.lead_in
        if leads_in or _WARNING.search(before.text):
            whole.insert(0, before)
    if before and before not in whole and _VERDICT.match(first.text):
        whole.insert(0, before)
    after = _after(last)
    if after and _VERDICT.match(after.text):
        whole.append(after)
    return whole


def made_whole(sentence: Sentence) -> list[Sentence]:
    """For a quotation that code picks: also what its pronoun stands for and its colon leads to."""
    whole = [sentence]
    if _PRONOUN.match(sentence.text) and (before := _before(sentence)):
        whole.insert(0, before)
    if sentence.text.endswith(_COLON):
        after = sentence.document.sentences(sentence.end, sentence.end + LED_TO_CHARS)
        for each in takewhile(lambda each: each.kind != "heading", after):
            if len(whole) > 1 and each.text.endswith(_COLON):
                break
            whole.append(each)
            if each.kind == "code":
                break
    elif _VERDICT.match(sentence.text) and (sequel := _after(sentence)):
        whole.append(sequel)
    return whole


def _before(sentence: Sentence) -> Sentence | None:
    found = sentence.document.sentences(max(sentence.start - 3, 0), sentence.start)
    return next((each for each in found[-1:] if each.kind == "prose"), None)


def _after(sentence: Sentence) -> Sentence | None:
    found = sentence.document.sentences(sentence.end, sentence.end + 3)
    return next((each for each in found[:1] if each.kind == "prose"), None)
