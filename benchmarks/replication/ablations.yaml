# The other ablations of CP-KD, and KD-EDRR, on GDTB.
settings: {dataset_name: gdtb, model: distilbert/distilroberta-base}
systems:
  w/o hint: {hint_ratio: 0}
  w/o MLM: {teacher_head: first_token}
  KD-EDRR: {types: [Explicit], template: edrr, sense_head: true, label_set: pdtb-top}
seeds: [1]
