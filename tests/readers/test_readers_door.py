import pickle
import subprocess
import sys

import cloudpickle
import pytest
import samples

from factloom.readers import NoTextError, ReadOptions, UnreadableError, read, register_reader, skip_reason

PARAGRAPH = (
    "Émile Zola was born in Paris on 2 April 1840, and grew up in Aix-en-Provence, where he met Paul "
    "Cézanne. He wrote “Germinal” in 1885."
)
FILES = samples.in_every_format(PARAGRAPH)


@pytest.mark.parametrize("name", FILES)
def test_one_paragraph_is_the_same_prose_in_every_format_and_encoding(name):
    assert samples.prose(read(FILES[name], name)) == PARAGRAPH


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.pptx", "a.odt", "a.epub", "a.rtf"])
@pytest.mark.parametrize("wrong", ["a.txt", "a.pdf", "a.xls", "a"])
def test_a_file_with_the_wrong_extension_is_read_as_what_it_is(name, wrong):
    assert read(FILES[name], wrong) == read(FILES[name], name)


def test_plain_text_is_unchanged_but_for_its_newlines():
    assert read(b"  a  b\r\n\r\n\r\n# c\rd\t*e*\n", "a.txt").text == "  a  b\n\n\n# c\nd\t*e*\n"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("iso-8859-2", "Łódź"),
        ("iso-8859-7", "Αθήνα"),
        ("iso-8859-15", "5 €"),
        ("gbk", "绍兴"),
        ("koi8-r", "Тула"),
    ],
)
def test_markup_is_read_in_the_encoding_that_it_declares(encoding, words):
    assert read(f'<meta charset="{encoding}"><p>{words}'.encode(encoding), "a.html").text == words
    xml = f'<?xml version="1.0" encoding="{encoding}"?><p>{words}</p>'
    assert read(xml.encode(encoding), "a.xml").text == words


@pytest.mark.parametrize("saved", ["utf-8", "utf-16"])
@pytest.mark.parametrize("declared", ["utf-8", "utf-16", "iso-8859-1"])
def test_markup_saved_again_as_unicode_is_read_whatever_it_still_declares(declared, saved):
    for name, head in ("a.html", '<meta charset="{}">'), ("a.xml", '<?xml version="1.0" encoding="{}"?>'):
        assert read(f"{head.format(declared)}<p>{PARAGRAPH}</p>".encode(saved), name).text == PARAGRAPH


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_colour_codes_and_padding_are_not_text(name):
    assert read(f"\x1b[32m{PARAGRAPH}\x1b[0m\0".encode(), name).text == PARAGRAPH


def test_a_server_s_media_type_and_charset_outrank_the_name():
    page = "<p>Łódź</p>".encode("iso-8859-2")
    assert read(page, "Node.js", media_type='text/html; charset="ISO-8859-2"').text == "Łódź"
    assert read(b"# Title", "a.md", media_type="text/plain").text == "Title"


@pytest.mark.parametrize(
    "extension",
    ["txt", "md", "html", "pdf", "docx", "xlsx", "xls", "epub", "rtf", "eml", "csv", "json", "xml", "ipynb"],
)
def test_noise_is_unreadable(extension):
    for seed in range(10):
        with pytest.raises(UnreadableError):
            read(samples.noise(2000, seed), f"a.{extension}")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", b"", "empty"),
        ("a.txt", b" \n\n", "no text"),
        ("a.docx", samples.docx(), "no text"),
        ("a.mp3", b"ID3", "audio"),
        ("a.jar", samples.zipped({"a": "b"}), "program"),
        ("core", samples.noise(), "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_no_text_says_so(name, data, reason):
    with pytest.raises(NoTextError, match=reason):
        read(data, name)


def test_only_kinds_that_hold_no_text_are_skipped_by_name():
    assert "audio" in skip_reason("song.MP3")
    assert [skip_reason(name) for name in ("scan.png", "README", "a.doc", "a.parquet")] == [None] * 4


def test_a_format_that_holds_text_but_has_no_reader_fails_with_a_way_out():
    with pytest.raises(UnreadableError, match="Save it as CSV"):
        read(b"PAR1\0\0", "a.parquet")
    with pytest.raises(UnreadableError, match="sqlite:///"):
        read(b"SQLite format 3\0\x10\0", "shop.db")
    with pytest.raises(UnreadableError, match="Unpack it"):
        read(b"\x28\xb5\x2f\xfd\0\0", "a.tar.zst")


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(UnreadableError, match=r"limit.*max_bytes"):
        read(b"a" * 2000, "a.txt", ReadOptions(max_bytes=1000))


def test_options_do_not_show_their_passwords():
    assert "radium" not in repr(ReadOptions(passwords=("radium",)))


def test_a_registered_reader_travels_in_the_options(monkeypatch):
    monkeypatch.setattr("factloom.readers.options._registered", {})
    before = ReadOptions()

    @register_reader(".MP3", "lyrics.txt")
    def lyrics(data):
        return data.decode()[::-1] + "\r\n"

    packed = cloudpickle.dumps(ReadOptions())
    monkeypatch.undo()
    options = pickle.loads(packed)
    assert skip_reason("a.mp3", options) is None
    assert read(b"cba", "a.mp3", options).text == read(b"cba", "a.lyrics.txt", options).text == "abc\n"
    assert read(b"cba", "a.txt", options).text == read(b"cba", "a.lyrics.txt", before).text == "cba"


def test_importing_the_readers_loads_no_format_s_library():
    code = "import sys, factloom.readers; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "pypdfium2", "numpy", "chardet", "trafilatura", "markdown_it"} & set(loaded.split())
