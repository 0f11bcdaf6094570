"""mem0 as `speed.py` drives it. Run by the Python of an environment that has `mem0ai`,
`onnxruntime` and `tokenizers`. It reads a JSON request a line, and answers with the seconds taken.

mem0 has no embedder for an ONNX file, so it is given one: the same file that citemem runs.
"""

import json
import os
import sys
import time

os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "MEM0_DIR": sys.argv[1]}

import numpy as np
import onnxruntime
from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from tokenizers import Tokenizer, Truncation


class SameModel(EmbeddingBase):
    def __init__(self, tokenizer: str, weights: str) -> None:
        super().__init__()
        editable = Tokenizer.from_file(tokenizer)
        editable.padding, editable.truncation = None, Truncation(max_length=256)
        self.tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", "0"))
        self.session = onnxruntime.InferenceSession(weights, options)

    def embed(self, text, memory_action=None):
        ids = np.array([self.tokenizer.encode(text).ids])
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self.session.run(None, feed)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()


def open_memory(folder: str, tokenizer: str, weights: str) -> Memory:
    store = {"path": f"{folder}/qdrant", "embedding_model_dims": 384, "on_disk": True}
    # The OpenAI clients are built, as mem0 requires, and never called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": f"{folder}/history.db",
            "llm": unused,
            "embedder": unused,
        }
    )
    memory.embedding_model = SameModel(tokenizer, weights)
    return memory


def main() -> None:
    memory = open_memory(*sys.argv[1:])
    print(0, flush=True)
    for request in map(json.loads, sys.stdin):
        start = time.perf_counter()
        if "add" in request:
            memory.add(request["add"], user_id="user", infer=False)
        else:
            assert memory.search(request["search"], filters={"user_id": "user"}, top_k=10)[
                "results"
            ]
        print(time.perf_counter() - start, flush=True)
    memory.vector_store.client.close()


if __name__ == "__main__":
    main()
