"""The stretch of time that a question about the user's own affairs names."""

import re
from datetime import date, timedelta

from pkb.search.scope import Scope

_MONTHS = "january february march april may june july august september october november december"
_MONTH = re.compile(
    rf"\b(?:in|during|throughout|for|last|this) ({_MONTHS.replace(' ', '|')})\b(?!,? \d\d?\b)"
    r"(?:,? (?:of )?((?:19|20)\d\d))?",
    re.IGNORECASE,
)
_ABOUT_THE_USER = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|(?:[Dd]id|[Hh]ave|[Ww]as|[Ww]ere|[Aa]m) (?:I|we)|(?:I|we) \w+(?:ed|ote))\b"
)


def is_about_the_user(question: str) -> bool:
    return bool(_ABOUT_THE_USER.search(question))


def periods_in(question: str, today: date) -> list[Scope]:
    """What it may mean, the likeliest first: "in October" is the latest one that has notes."""
    if not is_about_the_user(question):
        return []
    if named := _MONTH.search(question):
        month = _MONTHS.split().index(named[1].lower()) + 1
        latest = today.year - (month > today.month)
        years = [int(named[2])] if named[2] else range(latest, latest - 10, -1)
        periods = [f"{year}-{month:02}" for year in years]
    elif re.search(r"\blast month\b", question, re.IGNORECASE):
        periods = [f"{today.replace(day=1) - timedelta(1):%Y-%m}"]
    else:
        periods = [f"{today:%Y-%m}"] * bool(re.search(r"\bthis month\b", question, re.IGNORECASE))
    return [Scope(since=period, until=period) for period in periods]


def without_period(question: str) -> str:
    return re.sub(rf"{_MONTH.pattern}|\b(?:last|this) month\b", "", question, flags=re.IGNORECASE)
