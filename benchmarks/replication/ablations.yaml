# The other ablations of CP-KD on GDTB.
settings: {dataset_name: gdtb, model: distilbert/distilroberta-base}
systems:
  w/o hint: {hint_ratio: 0}
  w/o MLM: {teacher_head: first_token}
seeds: [1]
