"""Guess labels with a frozen BERT, and write them as a file for `maxent-tc train --guessed`.

    python teach.py CHECKED UNLABELLED -o guesses.jsonl

Each text is scored in two ways, and the scores are added. A cloze prompt asks how well each label's
name fills a blank. A ridge regression on BERT's hidden states learns from the checked labels.
"""

import argparse
import json
import random
from itertools import islice

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

import maxent_tc

PROMPT = "下面是关于__的内容：{}"
CHARACTERS, BATCH = 80, 32
RIDGE, SHARPNESS = 1.0, 3.0
HELD_OUT = 4  # one checked text in this many is kept from the teacher, to test the student on


@torch.inference_mode()
def read(name, prompt, texts, labels):
    """For each text, its hidden states and each label's cloze score."""
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForMaskedLM.from_pretrained(name),
    )
    spellings = tokenizer(labels, add_special_tokens=False)["input_ids"]
    words = model.get_output_embeddings().weight
    # A name that fits has a character for each blank. Any other has its mean in all of them.
    size = prompt.count("_")
    names = [
        words[own] if len(own) == size else words[own].mean(0).expand(size, -1) for own in spellings
    ]
    # Only the blanks need the head, and only its scores for the names' own tokens.
    encoder = torch.ao.quantization.quantize_dynamic(model.base_model, {torch.nn.Linear})
    head, prompt = (
        model.cls.predictions.transform,
        prompt.replace("_", tokenizer.mask_token),
    )
    order, states, cloze = sorted(range(len(texts)), key=lambda n: len(texts[n])), [], []
    for start in range(0, len(order), BATCH):
        some = [
            texts[n][:CHARACTERS].replace(tokenizer.mask_token, "")
            for n in order[start : start + BATCH]
        ]
        batch = tokenizer(
            [prompt.replace("{}", own) for own in some], padding=True, return_tensors="pt"
        )
        hidden, used = encoder(**batch).last_hidden_state, batch["attention_mask"][..., None]
        blanks = hidden[batch["input_ids"] == tokenizer.mask_token_id].view(len(some), size, -1)
        states.append(torch.cat([blanks.mean(1), (hidden * used).sum(1) / used.sum(1)], 1))
        cloze.append(head(blanks).flatten(1) @ torch.stack(names).flatten(1).T)
    back = torch.tensor(order).argsort()
    return torch.cat(states)[back], torch.cat(cloze)[back]


def probabilities(states, cloze, taught, answers):
    """`taught` has the rows that it may learn from, and `answers` their labels' numbers."""
    states = torch.nn.functional.normalize((states - states.mean(0)) / states.std(0))
    known, targets = states[taught], torch.eye(cloze.shape[1])[answers]
    kernel = known @ known.T + RIDGE * torch.eye(len(known))
    probe = states @ (known.T @ torch.linalg.solve(kernel, targets - targets.mean(0)))
    # BERT likes some names whatever the text, so each label's mean score is taken off.
    parts = [own - own.mean(0) for own in (probe, cloze)]
    scores = sum((own - own.mean(1, keepdim=True)) / own.std(1).mean() for own in parts)
    return (SHARPNESS * scores / len(parts)).softmax(1)


def guesses(checked, others, states, cloze):
    """A row of the file for each document. `states` and `cloze` have the checked ones first."""
    labels, order = labels_in(checked), random.Random(0).sample(range(len(checked)), len(checked))
    order.sort(key=lambda row: checked[row].label)
    taught = sorted(set(order) - set(order[HELD_OUT - 1 :: HELD_OUT]))
    table = probabilities(states, cloze, taught, [labels.index(checked[n].label) for n in taught])
    for row, (document, p) in enumerate(zip([*checked, *others], table, strict=True)):
        best = p.argsort(descending=True)[:5].tolist()
        top = [{"label": labels[c], "probability": round(float(p[c]), 4)} for c in best]
        yield {"title": document.title, "body": document.body, "top": top, "seen": row in taught}


def labels_in(documents):
    return sorted({document.label for document in documents})


def texts_in(documents):
    return [f"{document.title} {document.body}".strip() for document in documents]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checked", help="labelled texts, whose labels are Chinese words")
    parser.add_argument("unlabelled", help="a table or a folder of texts to guess for")
    parser.add_argument("-o", "--output", required=True, metavar="JSONL")
    parser.add_argument(
        "--model", default="google-bert/bert-base-chinese", help="a name or a folder"
    )
    parser.add_argument("--prompt", default=PROMPT, help="each _ is a blank, and {} the text")
    parser.add_argument("--most", type=int, default=5000, help="texts to guess for")
    arguments = parser.parse_args()
    if "_" not in arguments.prompt or arguments.prompt.count("{}") != 1:
        parser.error("a prompt has at least one _, and one {}")
    checked = list(maxent_tc.read_corpus(arguments.checked, labelled=True))
    if any(own.label is None for own in checked):
        parser.error("this teacher gives each text one label")
    others = list(
        islice(maxent_tc.read_corpus(arguments.unlabelled, labelled=False), arguments.most)
    )
    found = read(arguments.model, arguments.prompt, texts_in(checked + others), labels_in(checked))
    with open(arguments.output, "w", encoding="utf-8") as file:
        for guess in guesses(checked, others, *found):
            print(json.dumps(guess, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
