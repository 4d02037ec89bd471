"""The types of step that pipeline.yaml names."""

import re
from collections import Counter

from factloom import add_metrics, register_step


@register_step("read", each=True)
def read(file):
    return file.read_text()


@register_step("split", each=True)
def split(text):
    return re.findall(r"\w+", text.lower())


@register_step("count", cache=False)
def count(lists, *, top=10, longer_than=0):
    counts = Counter(word for words in lists.values() for word in words if len(word) > longer_than)
    add_metrics(**dict(counts.most_common(top)))
    return counts.most_common(top)
