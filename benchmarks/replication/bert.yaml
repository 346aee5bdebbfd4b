# Kishimoto et al.'s classifier on GDTB, with and without a short pre-training.
settings: {recipe: kishimoto, dataset_name: gdtb}
systems:
  BERT: {}
  BERT+ECP: {pretrain: {objective: ecp, max_steps: 300}}
seeds: [1]
