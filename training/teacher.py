"""Have a large tagger mark the names in news and web text, for the small model to learn from."""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from training import texts

TEACHER = "dslim/bert-base-NER"


@torch.no_grad()
def tag(passages: list[str]) -> dict[str, list[tuple[int, int, str]]]:
    """Return each passage's names, as start, end and one of PER, ORG, LOC and MISC."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(
        TEACHER, dtype=torch.bfloat16, attn_implementation="eager"
    )
    found, ordered = {}, sorted(passages, key=len)
    for start in range(0, len(ordered), 8):
        batch = ordered[start : start + 8]
        plain = [re.sub("[‘’]", "'", re.sub("[“”]", '"', text)) for text in batch]
        inputs = tokenizer(
            plain, padding=True, pad_to_multiple_of=8, truncation=True, max_length=512, return_tensors="pt"
        )
        for text, encoding, labels in zip(
            batch, inputs.encodings, model(**inputs).logits.argmax(-1), strict=True
        ):
            found[text] = names(encoding, [model.config.id2label[label] for label in labels.tolist()])
    return found


def names(encoding, tags: list[str]) -> list[tuple[int, int, str]]:
    spans, previous = [], "O"
    for word in sorted(set(encoding.word_ids) - {None}):
        label, (start, end) = tags[encoding.word_to_tokens(word)[0]], encoding.word_to_chars(word)
        if label != "O":
            goes_on = label[2:] == previous[2:] and (label[0] == "I" or spans[-1][1] == start)
            spans.append((spans.pop()[0] if goes_on else start, end, label[2:]))
        previous = label
    return spans


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("runs", type=Path, help="where teacher.json goes")
    options = parser.parse_args()
    torch.set_num_threads(1)
    sentences = [passage["passageText"] for passage in texts.knowledgenet(options.data)]
    (options.runs / "teacher.json").write_text(json.dumps(tag(texts.news(options.data) + sentences)))
