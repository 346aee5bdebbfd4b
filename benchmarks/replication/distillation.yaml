# CP-KD against no teacher, on GDTB.
settings: {dataset_name: gdtb, model: distilbert/distilroberta-base}
systems:
  CP-KD: {}
  w/o KD: {alpha: 1}
seeds: [1, 2, 3]
