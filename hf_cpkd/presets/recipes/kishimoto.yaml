# The classifier of Kishimoto et al. (2020), for any corpus. Where the paper is silent, BERT's own fine-tuning settings.
architecture: classifier
model_name_or_path: google-bert/bert-base-uncased
max_seq_length: 128
per_device_train_batch_size: 32
num_train_epochs: 3
learning_rate: 2e-5
warmup_steps: 0.1
weight_decay: 0.01
label_smoothing_factor: 0
load_best_model_at_end: false
