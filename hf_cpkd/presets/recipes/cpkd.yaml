# The settings of Wu et al. (2023), for any corpus. Where the paper is silent, those of its released code.
model_name_or_path: FacebookAI/roberta-base
alpha: 0.4
temperature: 1
connective_rule: paper
sense_pooling: max
max_seq_length: 250
learning_rate: 1e-5
per_device_train_batch_size: 16
gradient_accumulation_steps: 2
label_smoothing_factor: 0.05
num_train_epochs: 20
early_stopping_patience: 5
seed: 20221026
# The paper names no schedule and no clipping.
lr_scheduler_type: constant
warmup_steps: 0
max_grad_norm: 0
