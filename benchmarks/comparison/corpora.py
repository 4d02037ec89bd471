"""The documents that the graph builders read, and the edit that they must notice."""

CORPORA = ("corpus-sotu", "corpus-wikipedia")
EDIT = "\n\nMarie Curie was born in Warsaw.\n"


class Documents:
    """A copy, in UTF-8, of every Nth file of a corpus. It always has the file of median size, to edit."""

    def __init__(self, corpus, every, home):
        files = sorted(corpus.glob("*.txt"))
        middling = sorted(files, key=lambda file: file.stat().st_size)[len(files) // 2]
        chosen = files[files.index(middling) % every :: every]
        texts = {file.name: file.read_text("utf-8", "replace") for file in chosen}
        (home / "documents").mkdir(parents=True)
        for name, text in texts.items():
            (home / "documents" / name).write_text(text, "utf-8")
        self.home, self.to_edit = home, home / "documents" / middling.name
        self.files, self.words = len(texts), sum(len(text.split()) for text in texts.values())

    def edit(self):
        with self.to_edit.open("a", encoding="utf-8") as file:
            file.write(EDIT)
        self.words += len(EDIT.split())
