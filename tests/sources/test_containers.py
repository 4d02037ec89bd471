import bz2
import gzip
import io
import lzma
import random
import shutil
import tarfile
import warnings
import zipfile
from email.message import EmailMessage

import pytest
import samples

import factloom
from factloom.sources import streams, unpacking


def zipped(*members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            archive.writestr(name, content)
    return data.getvalue()


def tarred(*members):
    data = io.BytesIO()
    with tarfile.open(None, "w", data) as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
            else:
                info.size = len(content)
            archive.addfile(info, io.BytesIO(content) if info.size else None)
    return data.getvalue()


def message(subject, body, *attachments):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = subject, "Tue, 02 Jan 2024 10:00:00 +0000"
    mail.set_content(body)
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            mail.add_attachment(content)
        else:
            mail.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return mail


def mbox(*messages):
    escaped = (mail.as_bytes().replace(b"\nFrom ", b"\n>From ") for mail in messages)
    return b"".join(b"From - Tue Jan  2 10:00:00 2024\n" + data + b"\n" for data in escaped)


def test_every_kind_of_archive_gives_its_documents(folder, ingest):
    members = ("notes/a.txt", b"Plain."), ("b.docx", samples.docx(["Word."]))
    archives = {
        "a.zip": zipped(*members, ("__MACOSX/._a.txt", b"\0"), (".hidden.txt", b"No.")),
        "b.tar": tarred(*members),
        "c.tgz": gzip.compress(tarred(*members)),
        "d.tar.bz2": bz2.compress(tarred(*members)),
        "e.tar.xz": lzma.compress(tarred(*members)),
        "no extension": zipped(*members),
    }
    for name, data in archives.items():
        folder.write(name, data)
    folder.write("f.md.gz", gzip.compress(b"Some *stress*."))
    folder.write("g.zip", zipped(("inner.tgz", archives["c.tgz"])))
    expected = {"docs/f.md.gz": "Some stress."}
    for name in [*archives, "g.zip/inner.tgz"]:
        expected |= {f"docs/{name}/notes/a.txt": "Plain.", f"docs/{name}/b.docx": "Word."}
    found = ingest()
    assert (found.texts, found.errors, found.skipped) == (expected, {}, {})


def test_no_member_is_written_or_read_outside_the_workspace(folder, ingest, tmp_path, workspace):
    secret = tmp_path / "secret.txt"
    secret.write_text("Secret.")
    names = "../../up.txt", f"{tmp_path}/absolute.txt", "..\\..\\windows.txt"
    folder.write("a.zip", zipped(*((name, b"Text.") for name in names)))
    folder.write("b.tar", tarred(*((name, b"Text.") for name in names), ("link.txt", str(secret))))
    before = set(tmp_path.rglob("*"))
    found = ingest()
    assert all(path.is_relative_to(workspace) for path in set(tmp_path.rglob("*")) - before)
    assert list(found.texts.values()) == ["Text."] * 6
    assert all(key.startswith(("docs/a.zip/", "docs/b.tar/")) and ".." not in key for key in found.texts)
    assert list(found.skipped) == ["docs/b.tar/link.txt"]


def test_members_of_one_name_stay_apart(folder, ingest):
    folder.write(
        "a.zip", zipped(("a.txt", "One."), ("a (2).txt", "Two."), ("a.txt", "Three."), ("a.txt", "Four."))
    )
    assert sorted(ingest().texts.values()) == ["Four.", "One.", "Three.", "Two."]


def test_damage_costs_as_little_as_it_can_and_is_never_silent(folder, ingest):
    members = ("a.txt", b"First."), ("b.txt", b"Second."), ("c.txt", b"Third.")
    folder.write("crc.zip", zipped(*members, method=zipfile.ZIP_STORED).replace(b"Second.", b"Sekond."))
    folder.write("cut.zip", zipped(*members)[:-30])
    folder.write("header.tar", tarred(*members).replace(b"b.txt", b"x.txt"))
    folder.write("cut.txt.gz", gzip.compress(b"Text. " * 99)[:-9])
    folder.write("noise.zip", samples.noise())
    found = ingest()
    assert list(found.texts) == ["docs/crc.zip/a.txt", "docs/crc.zip/c.txt", "docs/header.tar/a.txt"]
    assert sorted(key[5:] for key in found.errors) == [
        "crc.zip/b.txt",
        "cut.txt.gz",
        "cut.zip",
        "header.tar",
        "noise.zip",
    ]
    assert all("damaged" in message for message in found.errors.values())


def test_archives_past_a_limit_are_refused_and_leave_nothing(folder, ingest, workspace, monkeypatch):
    monkeypatch.setattr(streams, "EXPANSION_FLOOR", 4 << 20)
    zeros, deep = b"0" * (8 << 20), b"Text."
    for level in range(10):
        deep = zipped(("a.zip" if level else "a.txt", deep))
    wide = zipped(
        *((f"{number}.zip", zipped(*((f"{n}.mp3", "") for n in range(150)))) for number in range(80))
    )
    folder.write("good.txt", "Good.")
    folder.write("big.zip", zipped(("a.txt", zeros)))
    folder.write("big.txt.gz", gzip.compress(zeros))
    folder.write("deep.zip", deep)
    folder.write("wide.zip", wide)
    folder.write("header.tgz", gzip.compress(tarred(("a" * (2 << 20), b"Text."))))
    found = ingest()
    assert list(found.texts) == ["docs/good.txt"]
    causes = {"big.zip": "expands", "big.txt.gz": "expands", "deep.zip": "8 deep", "wide.zip": "members"}
    for name, cause in (causes | {"header.tgz": "header"}).items():
        assert cause in found.errors[f"docs/{name}"]
    assert list(workspace.glob("copies/[!i]*")) == []


def test_a_container_that_hangs_its_parser_costs_only_itself(folder, ingest, monkeypatch):
    monkeypatch.setattr(streams, "SECONDS_FLOOR", 1)
    nested = b"".join(
        b"Content-Type: multipart/mixed; name=a; boundary=%d\n\n--%d\n" % (n, n) for n in range(300)
    )
    endless = nested + b"\n" + b"--\n" * 2_000_000  # each line is tried against each boundary
    folder.write("slow.eml.gz", gzip.compress(endless))
    folder.write("z.zip", zipped(("a.txt", "Good."), ("time.mp3", random.Random(1).randbytes(2_000_000))))
    found = ingest()
    assert found.texts == {"docs/z.zip/a.txt": "Good."}
    assert "timed out" in found.errors["docs/slow.eml.gz"]


def test_a_message_with_an_endless_header_does_not_hold_up_its_mailbox(folder, ingest):
    bad = (
        b'From - Tue Jan  2 10:00:00 2024\nSubject: Bad\nContent-Type: a/b; name="'
        + b";" * 3_000_000
        + b"\n\n"
    )
    folder.write("in.mbox", bad + mbox(message("Good", "Text.")))
    found = ingest()
    assert list(found.texts) == ["docs/in.mbox/2024-01-02 Good.eml"]
    assert "has no end" in found.errors["docs/in.mbox/Bad.eml"]


def test_a_container_that_eats_memory_costs_only_itself(folder, ingest, monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_MEMORY", 150 << 20)
    folder.write("fat.eml.gz", gzip.compress(b"Subject: A\nContent-Type: a/b\n\n" + b"ab\n" * 20_000_000, 6))
    folder.write("z.zip", zipped(("a.txt", "Good.")))
    found = ingest()
    assert found.texts == {"docs/z.zip/a.txt": "Good."}
    assert "memory limit" in found.errors["docs/fat.eml.gz"]


def test_a_dry_run_leaves_the_workspace_as_it_is(folder, cli, ingest, workspace):
    def copies():
        return {path.name: path.read_bytes() for path in workspace.glob("copies/*")}

    folder.write("a.zip", zipped(("a.txt", "One.")))
    assert cli("build", "docs", "--dry-run").returncode == 0
    assert not workspace.exists()
    ingest()
    before = copies()
    folder.write("a.zip", zipped(("a.txt", "Two.")))
    assert cli("build", "docs", "--dry-run").returncode == 0
    assert copies() == before


def test_the_size_limit_is_for_members_and_not_for_their_archive(folder, ingest):
    folder.write("a.tar", tarred(("small.txt", b"Small."), ("large.txt", b"x" * 2000), ("z.txt", b"Last.")))
    found = ingest(max_bytes=1000)
    assert list(found.texts.values()) == ["Small.", "Last."]
    assert "max_bytes" in found.errors["docs/a.tar/large.txt"]


def test_patterns_choose_among_members(folder, ingest):
    path = folder.write("a.zip", zipped(("a.md", "A."), ("b.txt", "B."), ("old/c.md", "C.")))
    assert list(ingest(path, include=("*.md",), exclude=("old",)).texts) == ["docs/a.zip/a.md"]
    assert len(ingest(path).texts) == 3


def test_mail_gives_its_body_and_each_attachment(folder, ingest):
    forwarded = message("Earlier", "Inner body.", ("inner.txt", b"Innermost."))
    attachments = (
        ("résumé.pdf", samples.pdf(["In a PDF."])),
        ("a.zip", zipped(("z.txt", "Zipped."))),
        ("", forwarded),
    )
    mail = message("Hello", "Outer body.", *attachments)
    mail.add_attachment("Кюри.", filename="old.txt", charset="koi8-r")
    folder.write("a.eml", mail.as_bytes())
    found = ingest()
    assert {key[10:]: text.splitlines()[-1] for key, text in found.texts.items()} == {
        "": "Outer body.",
        "/résumé.pdf": "In a PDF.",
        "/a.zip/z.txt": "Zipped.",
        "/old.txt": "Кюри.",
        "/2024-01-02 Earlier.eml": "Inner body.",
        "/2024-01-02 Earlier.eml/inner.txt": "Innermost.",
    }


def test_a_new_message_in_a_mailbox_leaves_the_others_as_they_are(folder, ingest):
    old = message("Plans/2024", "Text.\n\nFrom here on.", ("a.txt", b"Attached.")), message("Köln", "Other.")
    folder.write("Inbox", mbox(*old))
    texts = ingest().texts
    assert texts["docs/Inbox/2024-01-02 Plans-2024.eml"].endswith("From here on.")
    assert texts["docs/Inbox/2024-01-02 Plans-2024.eml/a.txt"] == "Attached."
    assert texts["docs/Inbox/2024-01-02 Köln.eml"].endswith("Other.")
    folder.write("Inbox", mbox(message("New", "Fresh."), *old))
    parse = ingest().result.stages["parse"]
    assert (parse.computed, parse.reused) == (1, 3)


def test_a_member_that_leaves_its_archive_is_retracted(folder, build):
    triples = [(f"{name}.nt", f"<urn:a> <urn:has> <urn:{name}> .") for name in "xy"]
    folder.write("a.zip", zipped(*triples))
    assert len(build().facts()) == 2
    folder.write("a.zip", zipped(triples[1]))
    assert [fact.evidence[0].source for fact in build().facts()] == ["docs/a.zip/y.nt"]


def test_a_forgotten_attachment_stays_out_of_every_file(folder, build, workspace, holding):
    mail = message("Hello", "Body.")
    mail.add_attachment("<urn:a> <urn:has> <urn:zyzzyva> .", filename="a.nt")
    folder.write("in.mbox", mbox(mail))
    build().close()
    assert holding("zyzzyva")
    factloom.forget("docs/in.mbox/2024-01-02 Hello.eml/a.nt", workspace)
    assert holding("zyzzyva") == []
    assert build().facts() == []
    assert holding("zyzzyva") == []


@pytest.mark.parametrize("harm", ["folder", "index", "copy"])
def test_lost_copies_are_made_again(folder, ingest, workspace, harm):
    folder.write("a.zip", zipped(("a.txt", "Text.")))
    ingest()
    copies = workspace / "copies"
    if harm == "folder":
        shutil.rmtree(copies)
    elif harm == "index":
        (copies / "index.db").write_bytes(samples.noise())
    else:
        next(copies.glob("[!i]*")).unlink()
    found = ingest(ocr=False)  # another option, so that it is parsed again
    assert (found.texts, found.errors) == ({"docs/a.zip/a.txt": "Text."}, {})


def test_mutated_containers_never_fail_the_listing(folder, ingest):
    members = ("a.txt", b"Text. " * 30), ("b.zip", zipped(("c.txt", "More.")))
    mail = message("Hello", "Body.", *members, ("", message("Inner", "Text.", members[0])))
    seeds = {
        "zip": zipped(*members),
        "tar": tarred(*members)[:3072],
        "eml": mail.as_bytes(),
        "mbox": mbox(mail),
    }
    seeds |= {"tgz": gzip.compress(seeds["tar"]), "xz": lzma.compress(seeds["zip"])}
    chance = random.Random(5)
    for number in range(40):
        for ending, seed in seeds.items():
            data = bytearray(seed)
            for _ in range(chance.randint(1, 6)):
                data[chance.randrange(len(data))] = chance.choice(b'\0\xff\n=;"a' + chance.randbytes(4))
            folder.write(f"{number}.{ending}", bytes(data))
    found = ingest()
    assert found.result.stages["ingest"].status == "degraded"
    named = {key.split("/")[1] for key in [*found.texts, *found.errors, *found.skipped]}
    assert named == {path.name for path in folder.path.iterdir()}


def test_what_follows_the_end_of_a_tar_is_not_lost_in_silence(folder, ingest):
    folder.write("joined.tar", tarred(("a.txt", b"One.")) + tarred(("b.txt", b"Two.")))
    folder.write("padded.tar", tarred(("a.txt", b"Three.")) + bytes(4 << 20))
    found = ingest()
    assert list(found.texts.values()) == ["One.", "Three."]
    assert [(key, "tar -i" in why) for key, why in found.errors.items()] == [("docs/joined.tar", True)]


def test_a_zip_that_only_resembles_a_document_is_unpacked(folder, ingest):
    folder.write("a.zip", zipped(("[Content_Types].xml", b"<Types/>"), ("readme.txt", b"Text.")))
    assert ingest().texts == {"docs/a.zip/readme.txt": "Text."}


def test_messages_are_parted_by_a_line_with_no_date(folder, ingest):
    starts = b"From \r\n", b"From MAILER-DAEMON\n", b"From - \n"
    folder.write(
        "Inbox", b"".join(start + message(str(n), "Hi.").as_bytes() for n, start in enumerate(starts))
    )
    assert list(ingest().texts) == [f"docs/Inbox/2024-01-02 {n}.eml" for n in range(3)]


def test_a_changed_archive_writes_only_its_new_members(folder, ingest, workspace):
    def copies():
        return {(path.name, path.stat().st_ino) for path in (workspace / "copies").glob("[0-9a-f]*")}

    folder.write("a.zip", zipped(("a.txt", b"One.")))
    ingest()
    before = copies()
    folder.write("a.zip", zipped(("a.txt", b"One."), ("b.txt", b"Two.")))
    assert list(ingest().texts.values()) == ["One.", "Two."]
    assert before < copies()
