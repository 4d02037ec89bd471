"""The network: an encoder that tags words, a head that relates entities, and one that picks a phrase."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertModel

from factloom.extract.labels import LABELS, TAGS, TYPES
from factloom.extract.local.pairs import DISTANCES, GAPS
from factloom.extract.local.windows import SHAPES

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
HIDDEN, HEADS, WIDTH, GROUP, REACH = 384, 12, 192, 8, 16


def vocabulary_file() -> Path:
    return Path(hf_hub_download(BASE_MODEL, "vocab.txt"))


class Dropout(nn.Module):
    """Dropout that slices its masks from one stored draw: a fresh one costs a fifth of a step on a CPU."""

    def __init__(self, rate: float = 0.1) -> None:
        super().__init__()
        self.noise = ((torch.rand(4_000_000) > rate) / (1 - rate)).bfloat16()

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.noise) - values.numel(), ()))
        return values * self.noise[start : start + values.numel()].view(values.shape)


class Layer(nn.Module):
    """A BERT layer over several windows laid end to end, so that no work is spent on padding."""

    def __init__(self, source: nn.Module, dropout: Dropout) -> None:
        super().__init__()
        parts = source.attention.self.query, source.attention.self.key, source.attention.self.value
        self.project = nn.Linear(HIDDEN, 3 * HIDDEN)
        self.project.weight.data = torch.cat([part.weight.data for part in parts])
        self.project.bias.data = torch.cat([part.bias.data for part in parts])
        self.mix, self.mix_norm = source.attention.output.dense, source.attention.output.LayerNorm
        self.up, self.down, self.norm = (
            source.intermediate.dense,
            source.output.dense,
            source.output.LayerNorm,
        )
        self.dropout = dropout

    def forward(self, states: Tensor, lengths: Sequence[int] | None) -> tuple[Tensor, Tensor]:
        projected = self.project(states)
        windows = projected.split(lengths) if lengths else [projected]
        attended = torch.cat([attend(window) for window in windows])
        states = self.mix_norm(states + self.dropout(self.mix(attended)))
        return self.norm(states + self.dropout(self.down(functional.gelu(self.up(states))))), projected


def attend(projected: Tensor) -> Tensor:
    # Spelled out, because in bf16 on a CPU this trains three times as fast as PyTorch's own attention.
    queries, keys, values = projected.view(-1, 3, HEADS, HIDDEN // HEADS).permute(1, 2, 0, 3).contiguous()
    weights = ((queries * (HIDDEN // HEADS) ** -0.5) @ keys.transpose(1, 2)).softmax(-1)
    return (weights @ values).transpose(0, 1).reshape(-1, HIDDEN)


class Encoded(NamedTuple):
    """A row for each word."""

    tags: Tensor
    states: Tensor
    attention: Tensor
    """The last layer's queries and keys, side by side."""


class Encoder(nn.Module):
    def __init__(self, dropout: Dropout) -> None:
        super().__init__()
        bert = BertModel.from_pretrained(BASE_MODEL)
        embeddings = bert.embeddings
        self.words = embeddings.word_embeddings.requires_grad_(False)
        self.positions = embeddings.position_embeddings.requires_grad_(False)
        self.positions.weight.data += embeddings.token_type_embeddings.weight.data[0]
        self.norm = embeddings.LayerNorm
        self.layers = nn.ModuleList(Layer(layer, dropout) for layer in bert.encoder.layer)
        self.shapes = nn.Embedding(SHAPES, HIDDEN, _weight=torch.zeros(SHAPES, HIDDEN))
        self.context = nn.Linear(HIDDEN, 3 * WIDTH)
        self.tag = nn.Linear(WIDTH, len(TAGS))
        self.dropout = dropout

    def forward(
        self, ids: Tensor, shapes: Tensor, firsts: Tensor, lengths: Sequence[int] | None = None
    ) -> Encoded:
        positions = torch.cat([torch.arange(length) for length in lengths or [ids.shape[0]]])
        states = self.dropout(self.norm(self.words(ids) + self.positions(positions) + self.shapes(shapes)))
        for layer in self.layers:
            states, projected = layer(states, lengths)
        before, own, after = self.context(states).chunk(3, -1)
        previous = functional.pad(firsts[:-1], (1, 0))
        following = torch.cat([firsts[1:], firsts[-1:] + 1])
        around = functional.gelu(before[previous] + own[firsts] + after[following])
        with torch.autocast("cpu", enabled=False):
            return Encoded(self.tag(around.float()), states[firsts], projected[firsts, : 2 * HIDDEN].float())


class Hop(nn.Module):
    """Lets a pair (a, c) see its reverse, and every path a-b-c through a third entity."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.path_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH // 2)
        self.project = nn.Linear(WIDTH, 2 * WIDTH)
        self.path = nn.Linear(WIDTH // 2, WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, pairs: Tensor) -> Tensor:
        legs, reverse = self.project(self.norm(pairs)).chunk(2, -1)
        first, second = functional.relu(legs).float().permute(2, 0, 1).chunk(2)
        with torch.autocast("cpu", enabled=False):
            paths = self.path_norm((first @ second).permute(1, 2, 0))
        return pairs + self.out(functional.gelu(self.path(paths) + reverse.transpose(0, 1) + pairs))


class Relater(nn.Module):
    """Scores every label for every ordered pair of a window's entities."""

    def __init__(self, dropout: Dropout) -> None:
        super().__init__()
        self.entity = nn.Linear(HIDDEN, 2 * WIDTH)
        self.mention = nn.Linear(2 * HIDDEN, 2 * WIDTH)
        self.word = nn.Linear(HIDDEN, 2 * WIDTH)
        self.sides = nn.Linear(2 * WIDTH, 2 * WIDTH)
        self.types = nn.Embedding(len(TYPES) ** 2, 2 * WIDTH)
        self.distances = nn.Embedding(DISTANCES, 2 * WIDTH)
        self.gaps = nn.Embedding(GAPS, 2 * WIDTH)
        self.bilinear = nn.Linear(WIDTH * GROUP, WIDTH)
        self.linear = nn.Linear(2 * WIDTH, WIDTH)
        self.hops = nn.ModuleList([Hop(), Hop()])
        self.norm = nn.LayerNorm(WIDTH)
        self.label = nn.Linear(WIDTH, len(LABELS))
        self.dropout = dropout
        nn.init.constant_(self.label.bias, -7.0)
        for embedding in (self.types, self.distances, self.gaps):
            nn.init.normal_(embedding.weight, std=0.1)

    def forward(
        self,
        states: Tensor,
        attention: Tensor,
        firsts: Tensor,
        lasts: Tensor,
        members: Tensor,
        types: Tensor,
        nearest: Tensor,
        distances: Tensor,
        gaps: Tensor,
    ) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            attended, passed = self.word(states).chunk(2, -1)
            shared = shared_attention(attention, firsts, members) @ attended
            between = mean_between(passed, firsts, lasts, nearest)
            whole = self.entity(torch.log(members @ states[firsts].exp()))
            own = self.mention(torch.cat([states[firsts], states[lasts]], -1))
        subjects = whole[:, None, :WIDTH] + functional.embedding(nearest, own[:, :WIDTH])
        objects = whole[None, :, WIDTH:] + functional.embedding(nearest.T, own[:, WIDTH:])
        place = self.types(types[:, None] * len(TYPES) + types) + self.distances(distances) + self.gaps(gaps)
        context = self.sides(torch.cat([shared, between], -1))
        sides = self.dropout(torch.tanh((torch.cat([subjects, objects], -1) + place).to(context) + context))
        left, right = sides.reshape(-1, 2, WIDTH // GROUP, GROUP).unbind(1)
        products = (left[..., None] * right[..., None, :]).reshape(gaps.shape[0], -1, WIDTH * GROUP)
        pairs = self.bilinear(products) + self.linear(sides)
        for hop in self.hops:
            pairs = hop(pairs)
        return self.label(self.norm(pairs)).float()


def shared_attention(attention: Tensor, firsts: Tensor, members: Tensor) -> Tensor:
    """Weigh each word, for each pair, by how much both entities attend to it."""
    queries, keys = attention.view(-1, 2, HEADS, HIDDEN // HEADS).permute(1, 2, 0, 3).unbind()
    scores = queries[:, firsts] @ keys.transpose(1, 2) * (HIDDEN // HEADS) ** -0.5
    entities = (members @ scores.softmax(-1)).permute(2, 1, 0).contiguous()
    both = (entities @ entities.transpose(1, 2)).permute(1, 2, 0)
    return both / (both.sum(-1, keepdim=True) + 1e-12)


def mean_between(words: Tensor, firsts: Tensor, lasts: Tensor, nearest: Tensor) -> Tensor:
    """Average the words between each pair's nearest mentions."""
    sums = functional.pad(words.cumsum(0), (0, 0, 1, 0))
    start = torch.minimum(lasts[nearest], lasts[nearest.T]) + 1
    end = torch.maximum(torch.maximum(firsts[nearest], firsts[nearest.T]), start)
    total = functional.embedding(end, sums) - functional.embedding(start, sums)
    return total / (end - start).clamp(min=1)[..., None]


class Phraser(nn.Module):
    """Scores each word as the first and as the last of the phrase that links two mentions."""

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Linear(HIDDEN, WIDTH)
        self.ends = nn.Linear(2 * HIDDEN, WIDTH)
        self.offsets = nn.Embedding(2 * (2 * REACH + 1), WIDTH)
        self.out = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2))
        nn.init.normal_(self.offsets.weight, std=0.2)

    def forward(self, states: Tensor, firsts: Tensor, lasts: Tensor) -> Tensor:
        """`firsts` and `lasts` bound the subject and the object, and index `states`."""
        words = torch.arange(states.shape[0])[:, None]
        offsets = ((words - lasts).clamp(min=0) + (words - firsts).clamp(max=0)).clamp(-REACH, REACH)
        place = self.offsets(offsets + torch.tensor([REACH, 3 * REACH + 1])).sum(1)
        return self.out(self.word(states) + self.ends(states[firsts].reshape(1, -1)) + place)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        dropout = Dropout()
        self.encoder, self.relater, self.phraser = Encoder(dropout), Relater(dropout), Phraser()
