import pytest

from factloom import PipelineDefinitionError, build_knowledge_base
from factloom.build.config import read_options


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"sources: [a]\nocr: false\nsources: [b]", "line 3, `sources` is set a second time"),
        (b"ocr: false\nexclude: [*.pdf]", "line 2.*single quotes"),
        (b'sources: ["C:\\Users"]', "line 1.*single quotes"),
        (b"web:\n\trate: 1", "line 2.*Indent with spaces"),
        (b"# caf\xe9\nocr: false", "Save it as UTF-8"),
        (b"sources: [2023]", r"sources\[0\].*in quotes"),
        (b"sources: [2023-13-45]", "not valid"),
    ],
)
def test_a_slip_in_the_file_is_named_with_its_way_out(tmp_path, workspace, text, message):
    (tmp_path / "a.yaml").write_bytes(text)
    with pytest.raises(PipelineDefinitionError, match=message):
        build_knowledge_base([], workspace, tmp_path / "a.yaml")


def test_a_dollar_in_a_password_is_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "secret")
    (tmp_path / "a.yaml").write_text("passwords: ['pa$WORD', '${WORD}']")
    assert read_options(tmp_path / "a.yaml")["passwords"] == ("pa$WORD", "secret")
