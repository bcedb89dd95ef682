import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from conftest import write
from recap_train import cli
from recap_train.data import corpus
from recap_train.errors import InputError
from recap_train.pseudo import annotate, endpoint
from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer


@pytest.fixture
def partly(tmp_path):
    """One video is annotated. The other, of two segments, has only clip captions."""
    clips = [["a", 0, 4, "red"], ["a", 4, 8, "red"], ["b", 0, 4, "red"], ["b", 200, 204, "blue"]]
    write(tmp_path / "clips_train.json", clips)
    write(tmp_path / "segments_train.json", [{"vid": "a", "start_sec": 0, "end_sec": 8, "segment_description": "wall"}])
    write(tmp_path / "videos_train.json", [{"vid": "a", "video_summary": "wall"}])
    return tmp_path


@pytest.fixture
def server(monkeypatch):
    """Answers with the last word of the question, after giving the statuses in `failures`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = http.failures.pop(0) if http.failures else 200
            http.asked.append((self.path, self.headers["Authorization"], body))
            text = body["messages"][-1]["content"].split()[-1] if status == 200 else self.headers["Authorization"]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    monkeypatch.setenv("RECAP_TEACHER_KEY", "secret")
    monkeypatch.setattr(endpoint, "WAITS", (0,))
    monkeypatch.setattr(endpoint.Endpoint, "batch", 1)
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.asked, http.failures = [], []
        http.flags = ["--url", f"http://127.0.0.1:{http.server_port}/v1", "--model", "m"]
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield http
        http.shutdown()


def written(folder):
    return [span[:4] for level in ("segment", "summary") for span in corpus.read(folder, level, corpus.PSEUDO)]


def test_an_endpoint_annotates_what_is_not(partly, server):
    server.failures = [429, 200, 401]
    with pytest.raises(InputError, match=r"answered 401.*Bearer \*\*\*"):
        cli.run(["pseudo", str(partly), *server.flags])
    cli.run(["pseudo", str(partly), *server.flags])

    assert written(partly) == [("b", 0, 180, "red."), ("b", 180, 204, "blue."), ("b", 0, 204, "blue.")]
    assert len(server.asked) == 5, "the answer from before the failure is kept"
    path, key, body = server.asked[0]
    assert (path, key, body["temperature"]) == ("/v1/chat/completions", "Bearer secret", 0)
    assert [message["content"][-12:] for message in body["messages"][1:3]] == ["red 2 times.", "wall"]

    with pytest.raises(InputError, match="exists; move it away"):
        cli.run(["pseudo", str(partly), *server.flags])


def test_t5_learns_from_what_is_annotated(partly):
    torch.manual_seed(0)
    pieces = ["<pad>", "</s>", "<unk>", "▁", "▁red", "▁blue", "▁wall"]
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(partly / "t5")
    shape = {"d_model": 64, "d_ff": 64, "d_kv": 16, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    T5ForConditionalGeneration(T5Config(vocab_size=len(pieces), dropout_rate=0, **shape)).save_pretrained(partly / "t5")

    cli.run(["pseudo", str(partly), "--model", str(partly / "t5"), "--epochs", "50"])
    assert [text for *_, text in written(partly)] == ["wall"] * 3


def test_a_long_run_is_thinned_not_cut():
    text = annotate.prompt("summary", [f"step {n}" for n in range(5000)])
    steps = [int(line.split()[-1]) for line in text.rstrip(".").split(". ")]
    assert len(text) < annotate.PROMPT_CHARACTERS + 100
    assert steps[0] < 50
    assert steps[-1] > 4950
