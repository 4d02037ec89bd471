"""The words by which a sentence speaks of something that an earlier one named."""

import re

_BODIES = (
    "company|firm|group|start ?-? ?up|business|round|band|studio|bank|retailer|airline|charity|agency|maker"
    "|manufacturer|publisher|supplier|insurer|chain"
)

PERSONAL = re.compile(r"(?i)\b(?:he|she|his|her)\b")
IMPERSONAL = re.compile(
    rf"(?i)(?:^(?:(?:in|on|last|this|since) \w+ |today |later )?|, )(?:its?|the (?:{_BODIES}))\b"
)
"""Only a clause's subject counts, as "it" elsewhere is seldom the thing that was named."""

LEANS_BACK = re.compile(r"(?:He|His|She|Her|It|Its|They|Their|This|These|The company)\b|[他她它该其]")
"""Matches at the start of a sentence that is best read together with the one before."""
