"""Turn documents into a knowledge graph in which every fact cites its source."""

from importlib import import_module

TYPE_CHECKING = False  # as typing's, which would double the time that this import takes
if TYPE_CHECKING:
    from factloom.build import *  # noqa: F403
    from factloom.engine import *  # noqa: F403
    from factloom.knowledge import *  # noqa: F403
else:
    _LAYERS = ("engine", "knowledge", "build")

    def __getattr__(name):
        """Load a public name's layer on first use, so that a worker imports only what it runs."""
        layers = (import_module(f"{__name__}.{layer}") for layer in _LAYERS)
        if name == "__all__":
            return [public for layer in layers for public in layer.__all__]
        for layer in () if name.startswith("_") else layers:
            if name in layer.__all__:
                return getattr(layer, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
