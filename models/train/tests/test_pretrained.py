"""Tiny models that transformers itself saves stand in for GPT-2 and DistilBERT."""

import argparse

import numpy as np
import pytest
import torch
from conftest import train
from recap_train import assemble, pretrained, settings, vocabulary
from recap_train.config import EncoderShape
from recap_train.errors import InputError
from recap_train.model import read_tensors, under
from recap_train.network.encoder import Encoder
from transformers import DistilBertConfig, DistilBertForMaskedLM, GPT2Config, GPT2LMHeadModel


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("parts"), vocabulary.learn([], 257)
    torch.manual_seed(0)
    ends = {"vocab_size": 257, "bos_token_id": 256, "eos_token_id": 256}
    gpt2 = GPT2LMHeadModel(GPT2Config(n_embd=32, n_layer=2, n_head=2, initializer_range=0.2, **ends)).eval()
    gpt2.save_pretrained(folder / "gpt2")
    tokenizer.save(str(folder / "gpt2/tokenizer.json"))
    shape = {"vocab_size": 9, "dim": 16, "hidden_dim": 64, "n_layers": 2, "n_heads": 2, "initializer_range": 0.2}
    bert = DistilBertForMaskedLM(DistilBertConfig(**shape)).eval()
    bert.save_pretrained(folder / "bert")
    encoder = Encoder(EncoderShape(image_size=32, width=64, layers=1, heads=1)).state_dict()
    tensors = {f"module.visual.{name}": value for name, value in encoder.items()}
    torch.save({"state_dict": tensors, "args": argparse.Namespace(), "best_acc1": np.float64(1)}, folder / "lavila.pth")
    return folder, gpt2, bert.distilbert, encoder


@torch.no_grad()
def test_a_new_model_computes_what_its_parts_did(parts):
    folder, gpt2, bert, _ = parts
    chosen = settings.build("tiny", {"decoder_from": str(folder / "gpt2"), "mapper_from": str(folder / "bert")})
    model = assemble.first_model(chosen, [])
    assemble.add_level(model, chosen, "clip")
    captioner, tokens = model.captioner("clip").eval(), torch.tensor([[256, 5, 70, 9]])

    logits = captioner.text_decoder.transformer(tokens, torch.randn(1, 4, 16), {})
    torch.testing.assert_close(logits, gpt2(tokens).logits, atol=1e-4, rtol=0)

    ours = captioner.video_mapper.mapper["bert"]
    ours.encoder["layer"][0].crossattention = None
    queries = torch.randn(4, 16)
    theirs = bert(inputs_embeds=(queries - bert.embeddings.position_embeddings.weight[:4])[None]).last_hidden_state
    torch.testing.assert_close(ours(queries, None, None), theirs, atol=1e-4, rtol=0)


def test_the_papers_parts_stay_frozen(parts, data, tmp_path):
    folder, gpt2, _, encoder = parts
    flags = ["--encoder", folder / "lavila.pth", "--decoder", folder / "gpt2", "--mapper", folder / "bert"]
    tensors = read_tensors(train(data, tmp_path, *flags, "--preset", "paper", "--set", "crop=1"))

    assert all(torch.equal(value, tensors[f"vision_model.{name}"]) for name, value in encoder.items())
    decoder = under("summary.text_decoder.transformer.", tensors)
    changed = {name for name, value in gpt2.transformer.state_dict().items() if not torch.equal(value, decoder[name])}
    assert {name.split(".")[2] for name in changed} == {"ln_1", "ln_2"}
    assert decoder["h.0.alpha_cattn"] != 0
    mapper = pretrained.distilbert(str(folder / "bert"))[1]
    assert all(torch.equal(value, tensors[f"summary.text_mapper.{name}"]) for name, value in mapper.items())
    assert pretrained.encoder(tmp_path)[1].keys() == encoder.keys()


def test_wrong_parts(parts, tmp_path):
    with pytest.raises(InputError, match="type distilbert, not gpt2"):
        pretrained.gpt2(str(parts[0] / "bert"))
    torch.save({"state_dict": {}, "hook": print}, tmp_path / "code.pth")
    with pytest.raises(InputError, match="tensors and settings alone"):
        pretrained.encoder(tmp_path / "code.pth")
    torch.save({"state_dict": {}}, tmp_path / "empty.pth")
    with pytest.raises(InputError, match="not a LaViLa"):
        pretrained.encoder(tmp_path / "empty.pth")
