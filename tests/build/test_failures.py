from factloom import FatalError, Skip, preset, stage
from factloom.records import Extraction


def extracting(error):
    @stage(name="extract", each=True, threads=True)
    def extraction(document) -> Extraction:
        raise error

    return preset().replace_stage(extraction)


def test_breaking_the_only_source_retracts_its_facts_as_a_fresh_build_would(folder, build):
    folder.write("a.ttl", ":a :p :b .")
    build()
    folder.write("a.ttl", "broken")
    assert build().facts() == []
    assert build.result.status == "failed"


def test_an_extractor_that_cannot_work_at_all_retracts_nothing(folder, build):
    folder.write("a.ttl", ":a :p :b .")
    build()
    assert len(build(pipeline=extracting(FatalError("The key is wrong."))).facts()) == 1
    assert build.result.status == "failed"


def test_a_document_that_the_extractor_skips_can_still_be_read(folder, build):
    folder.write("a.txt", "Ein Satz.")
    assert build(pipeline=extracting(Skip("It is not in English."))).text("a.txt") == "Ein Satz."
    assert [skip.item for skip in build.result.skipped] == ["docs/a.txt"]
