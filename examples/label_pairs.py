"""Label a few pairs with the bundled model, or with your own: python examples/label_pairs.py [runs/demo]"""

import sys

from transformers import pipeline

import hf_cpkd  # noqa: F401  (registers the task)

PAIRS = [
    {"arg1": "The road was icy.", "arg2": "Traffic crawled."},
    {"arg1": "The north of the island is wet.", "arg2": "The south is almost a desert."},
    {"arg1": "She rinsed the rice.", "arg2": "She set it on the stove to boil."},
    {"arg1": "Some birds cannot fly.", "arg2": "The ostrich runs everywhere."},
]

pipe = pipeline("implicit-discourse", model=sys.argv[1] if sys.argv[1:] else None)
for pair, result in zip(PAIRS, pipe(PAIRS), strict=True):
    print(f"{pair['arg1']} [{result['connective']}] {pair['arg2']}\n    {result['label']} ({result['score']:.2f})")
