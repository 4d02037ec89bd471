"""The words that deny what follows them, in English and Chinese."""

import re

_ENGLISH = (
    r"not(?!\s+(?:only|just|least|until)\b)",
    r"no(?!\.?\s*\d|\s+(?:doubt|(?:fewer|less|more|later)\s+than)\b)(?:\s+longer)?",
    r"never|neither|nor|cannot|[a-z]{2,6}n['’]t",
    r"den(?:y|ie[sd])|(?:fail(?:s|ed)?|refuse[sd]?|decline[sd]?)\s+to",
)
_CHINESE = "没有|沒有|并[未非不]|並[未非不]|[从從尚]未|不是"

NEGATION = re.compile(rf"(?i:(?<![\w-])(?:{'|'.join(_ENGLISH)})(?![\w-])|{_CHINESE})")
"""Matches a whole negation, such as "didn't" or "no longer", but not "not only" or "no-frills"."""
