"""Damages sample files at random, and checks what the readers and the table extractor make of them."""

import io
import random
import re
import unicodedata
import zipfile
from contextlib import suppress

import samples

from factloom.extract.tables import TableError, extract
from factloom.readers import NoTextError, ReadOptions, UnreadableError, read

TOKENS = [
    *(
        b'" , ; \t \n \n\n \r \0 - . / : ( ) { } [ ] < > & \\ % 0 1 -1 1e99 99999999999 \xff \xcc\x81'.split(
            b" "
        )
    ),
    *(
        word.encode()
        for word in ("\u2028", "\ufeff", "²", "٣", "😀", "Total", "01/02/2024", "\\ud800", "=?x?b?", " ")
    ),
]


def seeds():
    rows = [
        ["id", "name", "born", "mass"],
        [1, "Marie Curie", "7/11/1867", "1.234,5"],
        [2, "Zoë", "1809", "$5"],
    ]
    paragraph = (
        "Émile Zola was born in Paris on 2 April 1840, and grew up in Aix-en-Provence with Paul Cézanne."
    )
    return samples.in_every_format(paragraph) | {
        "pages.pdf": samples.pdf([f"Head\n\n{paragraph} well-\n\n{paragraph}\n\n{n}" for n in range(3)]),
        "a.csv": ("Title\n\n" + "\n".join(";".join(map(str, row)) for row in rows)).encode(),
        "a.tsv": "\n".join("\t".join(map(str, row)) for row in rows).encode(),
        "prose.csv": f'id,text\n1,"{paragraph}"\n2,"{paragraph}"'.encode(),
        "a.xlsx": samples.xlsx({"S": rows}),
        "a.ods": samples.ods({"S": rows}),
        "rows.json": b'[{"name": "Acme", "at": {"city": "Oslo"}, "tags": [1, 2]}, {"name": "B", "x": null}]',
        "rows.xml": b'<a><b id="1"><name>Acme</name><n>1.5</n></b><b id="2"><name>B</name></b></a>',
    }


def mutants(files, seed, count):
    rng, names = random.Random(seed), sorted(files)
    for _ in range(count):
        name = rng.choice(names)
        is_zip = files[name].startswith(b"PK") and rng.random() < 0.8
        yield name, (_mutated_part if is_zip else _mutated)(files[name], rng)


def _mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 4, 30])
        if rng.random() < 0.3 and (
            fields := list(re.finditer(rb'(?<=")[^"<>=]*(?=")|\d+|<[^<>]*/>', data[:50_000]))
        ):
            start, end = rng.choice(fields).span()  # most blind changes only break the syntax
        other = rng.randrange(len(data) + 1)
        patch = rng.choice(
            [b"", rng.choice(TOKENS), rng.choice(TOKENS), rng.randbytes(1), data[other : other + 40]]
        )
        data = data[:start] + patch + data[end:]
    return data


def _mutated_part(data, rng):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice(list(parts))
    parts[name] = _mutated(parts[name], rng)
    if rng.random() < 0.1:
        del parts[name]
    return samples.zipped(parts)


def _no_findings(document):
    return []


def check(name, data):
    with suppress(UnreadableError, NoTextError, TableError):
        document = read(data, name, ReadOptions(ocr=False))
        text = document.text
        assert text.encode().strip()
        assert "\r" not in text
        assert unicodedata.is_normalized("NFC", text)
        starts = [place.start for place in document.places]
        assert starts == sorted(starts)
        assert all(0 <= start < end <= len(text) for start, end in document.verbatim)
        assert all(
            text.count("\n", table.start, table.end) + 1 == len(table.rows) for table in document.tables
        )
        assert all(0 <= found.start < found.end <= len(text) for found in extract(document, (), _no_findings))
