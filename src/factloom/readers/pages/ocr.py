"""Lines of text from the picture of a page, through RapidOCR: the `ocr` extra."""

from __future__ import annotations

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

from factloom.readers.errors import UnreadableError
from factloom.readers.pages.lines import Line, Page

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import NDArray

    Pixels = NDArray[uint8]

LONGEST_SIDE = 1800
"""In pixels: about 160 to the inch on a letter page."""

_PAGE_HEIGHT = 800


def is_installed() -> bool:
    """Return whether the `ocr` extra is installed."""
    return find_spec("rapidocr") is not None


def needs_ocr(what: str) -> UnreadableError:
    """Return the error for text that only OCR could read."""
    return UnreadableError(
        f'{what} Install the OCR extra (pip install "factloom[ocr]"), '
        "or set `ocr: false` in factloom.yaml to leave pictures unread."
    )


def recognize(pixels: Pixels) -> Page:
    """Return the text in a grey picture, which may lie on its side, upside down or askew."""
    import numpy as np

    found = _engine()(pixels)
    if not getattr(found, "txts", None):
        return Page([], _PAGE_HEIGHT)
    boxes = found.boxes[:, :, 0] + 1j * found.boxes[:, :, 1]  # corners, clockwise from the top left
    along, down = boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 0]
    direction = np.where(abs(down) > 1.5 * abs(along), down, along).sum()
    direction /= abs(direction)
    if _is_upside_down(pixels, found.boxes):
        direction = -direction
    height, width = pixels.shape
    upright_height = width if abs(direction.imag) > abs(direction.real) else height
    boxes = (boxes - (width + 1j * height) / 2) / direction * (_PAGE_HEIGHT / upright_height)
    return Page(_lines(found.txts, boxes + 0.5j * _PAGE_HEIGHT), _PAGE_HEIGHT)


def _is_upside_down(pixels: Pixels, boxes: Any) -> bool:
    import numpy as np

    engine = _engine()
    longest = sorted(boxes, key=lambda box: -np.ptp(box, axis=0).max())[:7]
    crops = engine.crop_text_regions(np.dstack([pixels] * 3), np.array(longest))
    return 2 * sum(label == "180" for label, _ in engine.text_cls(crops).cls_res) > len(longest)


def _lines(texts: tuple[str, ...], boxes: Any) -> list[Line]:
    lines = [
        Line(
            text.strip(),
            float(box.real.min()),
            float(box.real.max()),
            float(box.imag.mean()),
            _thickness(box),
        )
        for text, box in zip(texts, boxes, strict=True)
        if text.strip()
    ]
    usual = median(line.size for line in lines) if lines else 0
    for line in lines:  # a box's height varies with its letters, so only a large difference is one of size
        line.size = 0.75 * (line.size if line.size > 1.45 * usual else usual)
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if not rows or line.baseline - rows[-1][0].baseline > 0.4 * usual:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.left)]


def _thickness(box: Any) -> float:
    return max(float(min(abs(box[1] - box[0]), abs(box[3] - box[0]))), 1)


def count_lines(pixels: Pixels) -> int:
    """Return about how many lines of writing on paper a grey picture shows. A photograph has none."""
    import numpy as np

    ink = pixels < 0.7 * np.percentile(pixels, 90)
    return 0 if ink.mean() > 0.35 else max(_count_bands(ink), _count_bands(ink.T))


def _count_bands(ink: Any) -> int:
    import numpy as np

    strokes = (ink[:, 1:] & ~ink[:, :-1]).sum(axis=1)
    written = strokes >= max(6, 0.25 * strokes.max(initial=0))
    edges = np.flatnonzero(np.diff(written, prepend=False, append=False))
    heights = edges[1::2] - edges[::2]
    return int(((heights > 1) & (heights < 0.06 * len(ink))).sum())


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, when the runtime loads
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    # Naming the bundled models keeps the library from ever downloading one.
    models = Path(rapidocr.__file__).parent / "models"
    paths = {
        f"{task}.model_path": str(max(models.glob(f"*_{task.lower()}_*.onnx")))
        for task in ("Det", "Cls", "Rec")
    }
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return rapidocr.RapidOCR(params={"Global.log_level": "error", **paths, **threads})
