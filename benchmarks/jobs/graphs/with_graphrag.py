"""The `fast` method with its default extractor, less the two workflows that need a language model.

Its docs advise chunks of 50 to 100 tokens for this method, which are also quicker than its default of 1,200.
With `--update` it runs GraphRAG's own update, which ends before those workflows if no file has a new name.
"""

import asyncio
import sys

from graphrag.api import build_index
from graphrag.config.models.graph_rag_config import GraphRagConfig
from graphrag.index.workflows.factory import PipelineFactory

NEED_A_MODEL = ("create_community_reports_text", "generate_text_embeddings")
is_update = "--update" in sys.argv
workflows = [name for name in PipelineFactory.pipelines["fast"] if name not in NEED_A_MODEL]
config = GraphRagConfig(
    input_storage={"base_dir": "documents"},
    chunking={"size": 100, "overlap": 0},
    workflows=None if is_update else workflows,
)
for result in asyncio.run(build_index(config, "fast", is_update_run=is_update)):
    if result.error:
        raise result.error
