"""The two ways in which a file gives no document."""

DEEPEST = 200
"""Nesting of this many levels is read in every format."""


class UnreadableError(ValueError):
    """A file should hold text, but it cannot be read. The message gives the cause and the way out."""

    expected = True


class NoTextError(Exception):
    """A file is empty, or of a kind that holds no text. It is skipped, and nothing is missing."""

    skip = True


def damaged(kind: str, cause: object) -> UnreadableError:
    """Return the error for a file that breaks the rules of its format."""
    detail = " ".join(str(cause).split()).rstrip(".")[:200]
    return UnreadableError(f"This {kind} is damaged ({detail}). Get a good copy, or save it again.")


def too_deep() -> UnreadableError:
    """Return the error for a file that nests past its format's limit."""
    return UnreadableError(f"It nests more than {DEEPEST} levels deep, which is past the limit. Flatten it.")


def locked(passwords: tuple[str, ...]) -> UnreadableError:
    """Return the error for an encrypted file that none of the user's passwords opens."""
    cause = "no password that was given opens it" if passwords else "needs a password"
    return UnreadableError(
        f"It is encrypted and {cause}. Set `passwords:` in factloom.yaml, or leave it out with --exclude."
    )


def encrypted() -> UnreadableError:
    """Return the error for an encrypted file of a format whose encryption factloom does not undo."""
    return UnreadableError(
        "It is encrypted, and only a PDF can be opened with a password. Save a copy without the protection."
    )
