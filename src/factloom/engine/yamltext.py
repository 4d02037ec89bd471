"""YAML as people write it by hand, with errors that give the line and a way out."""

from __future__ import annotations

from typing import Any

import msgspec
import yaml

_ADVICE = "Indent with spaces, and put single quotes around a value that holds *, \\, { or a colon."


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would drop a list of sources or steps in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise msgspec.DecodeError(
                    f"In line {line}, `{key.value}` is set a second time. Join the two."
                )
            seen.add(key.value)
        return node


def load_yaml(data: bytes) -> Any:
    """Return the value in a YAML file, or raise `msgspec.DecodeError`."""
    try:
        return yaml.load(data, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        where = f"In line {mark.line + 1}" if mark else "In it"
        raise msgspec.DecodeError(f"{where}, the YAML is not valid ({error.problem}). {_ADVICE}") from None
    except yaml.YAMLError:
        raise msgspec.DecodeError("It holds bytes that are not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:  # such as a date that no calendar has
        raise msgspec.DecodeError(f"The YAML is not valid ({error}).") from None
