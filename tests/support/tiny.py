"""Tiny random masked language models, and a toy task that they can learn."""

import json
import random
import string

import torch
from tokenizers import AddedToken, ByteLevelBPETokenizer
from transformers import (
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    BertForPreTraining,
    BertTokenizer,
    RobertaConfig,
    RobertaTokenizer,
    XLMRobertaConfig,
    XLMRobertaTokenizer,
)

import hf_cpkd
from hf_cpkd.presets import load_answer_set

SPECIAL_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
# In the toy task, the first word of arg2 gives the sense away.
CUES = {
    "rain": ("Contingency.Cause.Result", "so"),
    "snow": ("Comparison.Contrast", "but"),
    "wind": ("Expansion.Conjunction", "and"),
    "mist": ("Temporal.Asynchronous.Precedence", "then"),
}
FILLERS = ["red", "green", "old", "new", "hill", "lake", "tree", "road", "town", "bird"]
PAIRS = [
    {"arg1": "The road was icy.", "arg2": "Traffic crawled."},
    {"arg1": "old hill", "arg2": "snow lake"},
    {"arg1": "red bird " * 9, "arg2": "wind town " * 7},
    {"arg1": "Café prices rose 🙂", "arg2": "rain"},
    {"arg1": "tree", "arg2": "mist new road"},
]


def toy_records(count, seed=0):
    rng = random.Random(seed)
    records = []
    for index in range(count):
        cue = list(CUES)[index % len(CUES)]
        arg1, rest = (" ".join(rng.choices(FILLERS, k=rng.randint(2, 7))) for _ in range(2))
        sense, connective = CUES[cue]
        records.append(
            {
                "id": f"{seed}-{index}",
                "arg1": arg1,
                "arg2": f"{cue} {rest}",
                "senses": [sense],
                "connectives": [connective],
            }
        )
    return records


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def _save(folder, config_class, tokenizer, hidden_size, dropout, layers=1):
    torch.manual_seed(0)
    config = config_class(
        vocab_size=len(tokenizer),
        hidden_size=hidden_size,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=2 * hidden_size,
        max_position_embeddings=130,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        initializer_range=0.1,
    )
    model = AutoModelForMaskedLM.from_config(config)
    torch.nn.init.normal_(model.lm_head.bias, std=0.1)  # Or a head that lost its bias would pass for whole.
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def save_roberta(folder, hidden_size=32, dropout=0.1, layers=1):
    answers = [word for name in ("pdtb2", "pdtb3", "conll16-15") for word in load_answer_set(name)]
    trained = ByteLevelBPETokenizer()
    words = [f" {word}" for word in (*answers, *CUES, *FILLERS)]
    trained.train_from_iterator(words, min_frequency=1, special_tokens=SPECIAL_TOKENS, show_progress=False)
    bpe = json.loads(trained.to_str())["model"]
    mask = AddedToken("<mask>", lstrip=True, special=True)
    tokenizer = RobertaTokenizer(vocab=bpe["vocab"], merges=[tuple(pair) for pair in bpe["merges"]], mask_token=mask)
    return _save(folder, RobertaConfig, tokenizer, hidden_size, dropout, layers)


def save_xlm_roberta(folder):
    pieces = [*string.ascii_letters, *string.punctuation, *"äöüß▁", *(f"▁{word}" for word in ("weil", "aber", *CUES))]
    vocab = [(token, 0.0) for token in SPECIAL_TOKENS] + [(piece, -5.0) for piece in pieces]
    return _save(folder, XLMRobertaConfig, XLMRobertaTokenizer(vocab=vocab), 48, 0.1)


def save_bert(folder):
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase + string.punctuation]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CUES, *FILLERS, *letters]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = BertConfig(vocab_size=len(tokens), max_position_embeddings=128, initializer_range=0.1, **sizes)
    BertForPreTraining(config).save_pretrained(folder)
    return str(folder)


def load(backbone, **options):
    """A prompt model that starts from `backbone`, and its tokenizer."""
    config = hf_cpkd.prompt_config(backbone, **options)
    model = hf_cpkd.RobertaForConnectivePrompt.from_pretrained(backbone, config=config)
    return model, AutoTokenizer.from_pretrained(backbone)
