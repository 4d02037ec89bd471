import steps

from factloom import Pipeline, files, stage


@stage(each=True)
def text(file):
    return steps.decode(file.read_bytes())


@stage(each=True)
def words(text):
    return steps.split(text)


@stage(each=True)
def size(words):
    return steps.measure(words)


@stage
def total(size):
    return sum(size.values())


print(
    Pipeline("files", [text, words, size, total]).execute({"file": files("files")}, workspace="state").output
)
