# KD-EDRR on GDTB's explicit relations.
settings: {dataset_name: gdtb, model: distilbert/distilroberta-base}
systems:
  KD-EDRR: {types: [Explicit], template: edrr, sense_head: true, label_set: pdtb-top}
seeds: [1]
