"""One memoised component for each file, as its docs advise, which keeps the last of the three results."""

import asyncio
from pathlib import Path

import cocoindex as coco
import steps
from cocoindex.connectors import localfs


@coco.lifespan
def settings(builder):
    builder.settings.db_path = Path("state")
    yield


@coco.fn(memo=True)
async def size(file) -> int:
    return steps.measure(steps.split(steps.decode(await file.read())))


@coco.fn
async def total(folder):
    found = [file async for file in localfs.walk_dir(folder)]
    sizes = [coco.use_mount(coco.component_subpath(file.file_path.path.name), size, file) for file in found]
    print(sum(await asyncio.gather(*sizes)))


if __name__ == "__main__":
    coco.App(coco.AppConfig(name="files"), total, folder=Path("files")).update_blocking()
