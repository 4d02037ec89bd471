import pytest
import samples

from factloom import PipelineDefinitionError
from factloom.readers import ReadOptions, UnreadableError, read

FRENCH = "François Hollande est né à Rouen, où il a passé sa première enfance. Ses études l'ont mené à Paris."


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "name;city\nMüller;Köln"),
        ("cp1252", "It’s “fine” – really"),
        ("cp1252", "The mill stood by the old bridge.\n" * 10_000 + "It was built by Núñez."),
        ("cp1252", "company,note\nAcme®,Widget™\n© 2020 Globex,5 µm"),
        ("cp1252", "unit,value\nkWh/m²a,3\nN·m,4"),
        ("cp1252", "Title\n•\xa0\xa0\xa0\xa0Point one\n•\xa0\xa0\xa0\xa0Point two"),
        ("cp1252", "name,type\nNicolás,PER\nCalderón,PER\nQuito,LOC\n1948,TIME"),
        ("cp1252", "name,type\nFrédéric,PER\nParis,LOC\n1948,TIME"),
        ("cp1252", "name\nBjörk Guðmundsdóttir\nÞórður Þórðarson"),
        ("big5", "姓名,城市\n陳大文,台北\n林美玲,iPhone手機"),
        ("shift_jis", "氏名,住所\n山田太郎,東京都\n佐藤花子,大阪府"),
        ("mac-roman", FRENCH),
        ("cp850", FRENCH),
        ("cp1250", "Maria Skłodowska urodziła się w Warszawie."),
        ("cp866", "Мария Кюри родилась в Варшаве."),
        ("gbk", "居里夫人出生于华沙。"),
    ],
    ids=lambda value: value[:12],
)
def test_a_legacy_encoding_that_is_clear_is_read(encoding, text):
    assert read(text.encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    "data",
    [
        "name,city\nErdős,Győr".encode("cp1250"),
        "name,city\nJosé,Málaga".encode("cp437"),
        "name,city\nAyşe Yılmaz,İstanbul".encode("cp1254"),
        ("She was born in the old town. " * 9 + "\nIts name is Варшава.").encode("cp1251"),
        "Zürich is the largest town.\n".encode() + "Málaga is by the sea.".encode("cp1252"),
    ],
)
def test_a_close_guess_or_a_mixture_is_refused_with_its_line(data):
    with pytest.raises(UnreadableError, match=r"Line 2 is not UTF-8 .* set `encoding:`"):
        read(data, "a.csv")


def test_the_option_settles_only_what_nothing_else_does():
    text, options = "Ayşe, İzmir", ReadOptions(encoding="cp1254")
    undeclared = b"Subject: \n\n" + text.encode("cp1254")
    for name, data in {
        "legacy.txt": text.encode("cp1254"),
        "plain.txt": text.encode(),
        "wide.txt": text.encode("utf-16"),
        "declared.html": f'<meta charset="cp857"><p>{text}'.encode("cp857"),
        "undeclared.eml": undeclared,
        "declared.eml": samples.eml(text, charset="iso-8859-3"),
    }.items():
        assert read(data, name, options).text.strip().endswith(text), name


def test_a_server_s_default_charset_does_not_spoil_a_file_that_is_not_in_it():
    assert read(FRENCH.encode("cp1252"), "a.txt", media_type="text/plain; charset=utf-8").text == FRENCH


def test_a_build_takes_the_option_and_refuses_an_unknown_encoding(folder, build):
    folder.write("a.csv", "name,city\nErdős,Győr".encode("cp1250"))
    assert [fact.object.label for fact in build(encoding="cp1250").facts()] == ["Győr"]
    with pytest.raises(PipelineDefinitionError, match="'ansii', which is unknown"):
        build(encoding="ansii")
