"""Write reference.json and the pickles beside this file. Needs Java, pycocoevalcap and rouge-score."""

import json
import pickle
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
from rouge_score.rouge_scorer import RougeScorer

HERE = Path(__file__).parent

# A prediction, then its references.
SAMPLES = [
    ["#C C rinses a pan in the sink.", "#C C rinses the pan.", "#C C washes a pan in the sink"],
    ["The cook doesn't stir; she can't, it's hot!", "The cook's spoon isn't moving.", 'A sign says "Hot" (in red).'],
    ["Dr. Okoro cuts 3.5-inch strips at 10:30", "Dr. Okoro cuts 1,200 strips and/or squares, etc., for $4.50"],
    ["A van with B&Q on it stops on Elm St. in the U.S.", "A van stops -- we cannot see why...", "A :) well-worn van"],
    ["the the the the", "the gate swings", "the wind moves the gate"],
    ["a  double space ", " a double  space", "A DOUBLE SPACE"],
    ["", "Nobody wrote a caption"],
    ["yes", "yes"],
    ["Un café près de l'église", "Le café est près de la gare", "They’re gonna open “Café Nord” at six o'clock"],
    ["C sands the door.\nC paints the frame.\n\nC rests", "C paints the door.\nThen C sands the frame and rests."],
    ["one two three four", "one two three", "one two three four five"],
]


def shuffled() -> list[list[str]]:
    """Texts of few distinct words over several lines, so that repeats and ties abound."""
    rng = random.Random(1)
    words = ["saw", "plank", "the", "cuts", "a", "bench", "\n"]
    return [[" ".join(["C", *rng.choices(words, k=rng.randint(1, 14))]) for _ in range(3)] for _ in range(8)]


def treebank(texts: list[str]) -> list[str]:
    return PTBTokenizer().tokenize({0: [{"caption": text} for text in texts]})[0]


def scores(samples: list[list[str]]) -> list[dict[str, Any]]:
    """Each sample's scores, and last those of the corpus."""
    predictions = {i: sample[:1] for i, sample in enumerate(samples)}
    references = {i: sample[1:] for i, sample in enumerate(samples)}
    cider, ciders = Cider().compute_score(references, predictions)
    rouge, rouges = Rouge().compute_score(references, predictions)
    bleu, bleus = Bleu(4).compute_score(references, predictions, verbose=0)
    sums = [RougeScorer(["rougeLsum"]).score_multi(s[1:], s[0])["rougeLsum"].fmeasure for s in samples]
    rows = [*zip(ciders, rouges, sums, zip(*bleus, strict=True), strict=True), (cider, rouge, np.mean(sums), bleu)]
    return [dict(zip(["cider", "rouge_l", "rouge_lsum", "bleu"], row, strict=True)) for row in rows]


def write_pickles() -> None:
    clips = [("v1", 0, 4.0, "#C C opens a tin"), ("v1", np.float64(4.0), np.int64(8), "#C C stirs the paint")]
    segment = {"vid": "v1", "start_sec": 0, "end_sec": 180.0, "captions_gt": clips, "captions_pred": clips}
    segments = [segment | {"segment_description": text} for text in ["C paints a fence.", "C was in a garden."]]
    (HERE / "clips_val.pkl").write_bytes(pickle.dumps(clips, protocol=4))
    (HERE / "segments_val.pkl").write_bytes(pickle.dumps(segments, protocol=3))


def main() -> None:
    samples = SAMPLES + shuffled()
    tokenizers: dict[str, Callable[[list[str]], list[str]]] = {
        "none": list,
        "paper": lambda texts: [text.strip().lower() for text in texts],
        "ptb": treebank,
    }
    results = {name: scores([tokenize(sample) for sample in samples]) for name, tokenize in tokenizers.items()}
    (HERE / "reference.json").write_text(json.dumps({"samples": samples, "scores": results}) + "\n")
    write_pickles()


if __name__ == "__main__":
    main()
