"""What the comparison measures, and the file that keeps it. Times are seconds of a whole process."""

import msgspec


class Runs(msgspec.Struct):
    first: float
    unchanged: float
    edited: float | None  # None if the total missed the edit


class Race(msgspec.Struct):
    """Engines on the same small files."""

    files: int
    runs: dict[str, Runs]


class Build(msgspec.Struct):
    seconds: float
    mebibytes: int
    edited: float  # until the graph holds an edit of one file
    names: int
    relations: int
    overlap: float  # the share of factloom's names that this graph has too


class Sample(msgspec.Struct):
    """Graph builders on the same files of a corpus."""

    files: int
    words: int
    builds: dict[str, Build]
    graphrag_update: float | None  # its own `update` after the edit; None if it missed the edit


class Corpus(msgspec.Struct):
    """factloom alone on a whole corpus."""

    files: int
    words: int
    two_cores: float
    one_core: float
    mebibytes: int
    unchanged: float
    edited: float
    edited_in_a_tenth: float


class Start(msgspec.Struct):
    python: float
    imported: float
    help: float


class Install(msgspec.Struct):
    megabytes: float
    with_bytecode: float


class Results(msgspec.Struct):
    """A field for each part of the comparison, which is empty until that part has run."""

    engine: Race | None = None
    rerun: Race | None = None
    graph: dict[str, Sample] = {}
    whole: dict[str, Corpus] = {}
    start: Start | None = None
    install: dict[str, Install] = {}


def load(path):
    return msgspec.json.decode(path.read_bytes(), type=Results) if path.exists() else Results()


def save(results, path):
    path.write_bytes(msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n")
