"""The three small functions that every engine runs on each file. Each job prints their total."""


def decode(data):
    return data.decode()


def split(text):
    return text.split()


def measure(words):
    return sum(map(len, words))
