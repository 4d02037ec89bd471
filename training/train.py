"""Train one stage of the English model on one core. Run again, it carries on from its last checkpoint."""

from __future__ import annotations

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from factloom.extract.labels import LABELS, RELATIONS
from factloom.extract.local.windows import Vocabulary
from training import docred
from training.examples import Lesson, prepare, whole_window
from training.network import Encoded, Network, vocabulary_file
from training.stages import STAGES, Stage, lessons

STEP_TOKENS = 900
ENCODER_RATE, HEAD_RATE = 2e-4, 1.2e-3
AVERAGE_EVERY, AVERAGE_RATE = 10, 0.015
"""What is exported is a moving average of the weights, which scores much better than the latest ones."""
MASK_ID, MASKED_SHARE = 103, 0.08
# Geography is half of all labels, and would drown out the rest.
LABEL_WEIGHTS = torch.tensor([0.7 if label in ("P17", "P131", "P150", "P30") else 1.4 for label in LABELS])


def batches(stream: Iterator[Lesson]) -> Iterator[list[Lesson]]:
    batch: list[Lesson] = []
    for lesson in stream:
        batch.append(lesson)
        if sum(len(one.window.ids) for one in batch) >= STEP_TOKENS:
            yield batch
            batch = []


def masked_ids(lesson: Lesson) -> np.ndarray:
    """Hide some names, so that the network reads their context and does not just remember them."""
    ids, firsts = lesson.window.ids.copy(), lesson.window.firsts
    for first, last, _ in lesson.mentions:
        if random.random() < MASKED_SHARE:
            ids[firsts[first] : firsts[last] + len(lesson.window.words[last].pieces)] = MASK_ID
    return ids


def encode(network: Network, batch: list[Lesson]) -> list[Encoded]:
    windows = [lesson.window for lesson in batch]
    ids = [masked_ids(lesson) if network.training else lesson.window.ids for lesson in batch]
    lengths = [len(window.ids) for window in windows]
    # bf16 kernels are compiled for each shape, so keep the shapes few.
    padding = np.zeros(32 - sum(lengths) % 32, np.int64)
    shapes = [window.shapes for window in windows]
    firsts = [window.firsts + start for window, start in zip(windows, np.cumsum([0, *lengths]), strict=False)]
    inputs = (
        torch.from_numpy(np.concatenate(parts)) for parts in ([*ids, padding], [*shapes, padding], firsts)
    )
    encoded = network.encoder(*inputs, [*lengths, len(padding)])
    words = [len(window.words) for window in windows]
    return [Encoded(*parts) for parts in zip(*(output.split(words) for output in encoded), strict=True)]


def relate(network: Network, lesson: Lesson, encoded: Encoded) -> Tensor:
    return network.relater(encoded.states, encoded.attention, *map(torch.from_numpy, lesson.layout))


def tag_loss(lesson: Lesson, encoded: Encoded) -> Tensor:
    allowed = encoded.tags.log_softmax(-1).masked_fill(~torch.from_numpy(lesson.allowed), -1e4)
    return -lesson.tag_weight * allowed.logsumexp(-1).sum()


def pair_loss(lesson: Lesson, logits: Tensor) -> Tensor:
    """A label is absent either because it is false, or because it is true and the source left it out."""
    true, covered = torch.from_numpy(lesson.true), torch.from_numpy(lesson.covered)
    absent = torch.log1p(-logits.sigmoid() * covered.masked_fill(true, 0) * (1 - 1e-6))
    return -((functional.logsigmoid(logits) * true + absent).sum((0, 1)) * LABEL_WEIGHTS).sum()


def phrase_losses(network: Network, lesson: Lesson, encoded: Encoded) -> Iterator[Tensor]:
    for subject, object_, first, last in lesson.phrases:
        firsts, lasts = torch.tensor([subject[:2], object_[:2]]).T
        with torch.autocast("cpu", enabled=False):
            scores = network.phraser(encoded.states, firsts, lasts)
        yield functional.cross_entropy(scores.T, torch.tensor([first, last]), reduction="sum")


def losses(network: Network, batch: list[Lesson]) -> Iterator[tuple[str, Tensor]]:
    for lesson, encoded in zip(batch, encode(network, batch), strict=True):
        yield "tags", tag_loss(lesson, encoded)
        if lesson.layout is not None:
            yield "pairs", pair_loss(lesson, relate(network, lesson, encoded))
            yield from (("phrases", loss) for loss in phrase_losses(network, lesson, encoded))


@torch.no_grad()
def validate(network: Network, held_out: list[Lesson]) -> str:
    """Score triples between the gold entities: a quick guide, which flatters the scores from raw text."""
    network.eval()
    with torch.autocast("cpu"):
        scores = [relate(network, lesson, *encode(network, [lesson])) for lesson in held_out]
    network.train()
    known = slice(len(RELATIONS))
    logits = torch.cat([one[~torch.eye(len(one), dtype=torch.bool)][:, known] for one in scores]).flatten()
    true = np.concatenate(
        [one.true[~np.eye(len(one.true), dtype=bool)][:, known] for one in held_out]
    ).ravel()
    right = true[logits.topk(10_000).indices].cumsum()
    made = np.arange(1, len(right) + 1)
    f1 = 2 * right / (made + true.sum())
    return f"F1 {f1.max():.3f}, and {f1[right / made >= 0.76].max(initial=0):.3f} at a precision of 0.76"


def make_optimizer(network: Network) -> torch.optim.Optimizer:
    pretrained = set(network.encoder.layers.parameters()) | set(network.encoder.norm.parameters())
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in learning if (parameter in pretrained) == old], "peak": peak}
        for old, peak in [(True, ENCODER_RATE), (False, HEAD_RATE)]
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)


def learn(network: Network, optimizer: torch.optim.Optimizer, batch: list[Lesson], pace: float) -> Counter:
    totals = Counter()
    with torch.autocast("cpu"):
        for kind, loss in losses(network, batch):
            totals[kind] += loss
    (sum(totals.values()) / 100).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * pace
    optimizer.step()
    optimizer.zero_grad()
    return Counter({kind: loss.item() for kind, loss in totals.items()})


def train(stage: Stage, data: Path, runs: Path) -> None:
    network, checkpoint, step = Network().train(), runs / f"{stage.name}.pt", 0
    optimizer = make_optimizer(network)
    average = None
    if checkpoint.exists() or stage.after:
        saved = torch.load(checkpoint if checkpoint.exists() else runs / f"{stage.after}.pt")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        step, average = saved["step"] if checkpoint.exists() else 0, saved["average"]
    average = average or {name: weights.clone() for name, weights in network.state_dict().items()}
    random.seed(f"{stage.name} {step}")
    vocabulary = Vocabulary(vocabulary_file())
    validation = docred.revised(data)[docred.VALIDATION_START :]
    held_out = [prepare(one, whole_window(vocabulary, one.text)) for one in validation]
    recent, stream = Counter(), batches(lessons(stage, data, runs, vocabulary))
    while step < stage.steps:
        step += 1
        recent.update(learn(network, optimizer, next(stream), stage.pace(step)))
        if step % AVERAGE_EVERY == 0:
            for name, weights in network.state_dict().items():
                average[name].lerp_(weights, AVERAGE_RATE)
        if step % 100 == 0:
            means = ", ".join(f"{kind} {loss / 100:.1f}" for kind, loss in recent.items())
            print(f"step {step}, {time.process_time():.0f} CPU seconds: {means}", flush=True)
            recent.clear()
        if step % 200 == 0 or step == stage.steps:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(state | {"average": average}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
        if step % 800 == 0 or step == stage.steps:
            print(validate(network, held_out), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("runs", type=Path, help="a folder for checkpoints")
    parser.add_argument("stages", nargs="*", default=list(STAGES), help="all of them, unless named")
    options = parser.parse_args()
    options.runs.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    for name in options.stages:
        train(STAGES[name], options.data, options.runs)
