"""Pictures, through OCR. Each frame of a TIFF is a page."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from factloom.readers.errors import NoTextError, UnreadableError, damaged
from factloom.readers.options import Content
from factloom.readers.pages import lay_out, ocr
from factloom.records import Document

if TYPE_CHECKING:
    from factloom.readers.pages.ocr import Pixels

_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"]
_MOST_PIXELS = 150_000_000
_SMALLEST_SIDE = 12


def read(content: Content) -> Document:
    """Return the text that a picture shows."""
    if not content.options.ocr:
        raise NoTextError("It is a picture, and `ocr` is off.")
    if not ocr.is_installed():
        raise ocr.needs_ocr("It is a picture, which may be a scan.")
    pages = [ocr.recognize(frame) for frame in _frames(content.data) if min(frame.shape) >= _SMALLEST_SIDE]
    if not any(page.lines for page in pages):
        raise NoTextError("It is a picture, and OCR found no text in it.")
    return lay_out(pages)


def _frames(data: bytes) -> Iterator[Pixels]:
    import numpy as np
    from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

    too_large = UnreadableError(
        f"It has over {_MOST_PIXELS:,} pixels, the limit for a picture. Scale it down."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            if frame.width * frame.height > _MOST_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(frame)
            if picture.mode.startswith("I;16"):
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            if picture.has_transparency_data:
                picture = Image.alpha_composite(
                    Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
                )
            picture = picture.convert("L")
            picture.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
            yield np.asarray(picture)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise damaged("picture", "it is in none of the formats " + ", ".join(_FORMATS)) from None
    except (OSError, SyntaxError) as error:
        raise damaged("picture", error) from None
