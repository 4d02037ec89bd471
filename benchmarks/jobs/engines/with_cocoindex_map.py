"""One component that maps the same memoised function over the files. It saves nothing until its end."""

from pathlib import Path

import cocoindex as coco
from cocoindex.connectors import localfs
from with_cocoindex import size


@coco.fn
async def total(folder):
    print(sum(await coco.map(size, localfs.walk_dir(folder))))


coco.App(coco.AppConfig(name="files"), total, folder=Path("files")).update_blocking()
