"""Train the local extractor's models. README.md in this folder gives the commands."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
