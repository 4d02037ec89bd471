"""Extraction by a language model behind an OpenAI-compatible endpoint.

`passages` cuts a document, `prompt` asks about each passage, and `grounding` keeps only the claims whose
quotes the passage holds. `chat` speaks the protocol, `replies` keeps what was paid for, and `spend`
counts it. `calls` and `reading` join them.
"""

from factloom.extract.language.chat import Chat, Message, Reply, inert
from factloom.extract.language.endpoint import ChatError, is_named, name_endpoint
from factloom.extract.language.options import LanguageModel

__all__ = ["Chat", "ChatError", "LanguageModel", "Message", "Reply", "inert", "is_named", "name_endpoint"]
