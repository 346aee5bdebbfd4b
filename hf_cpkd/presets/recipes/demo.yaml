# A first run that needs no corpus. Its scores show that the machinery works and measure nothing.
model_name_or_path: distilbert/distilroberta-base
dataset_name: sample
num_train_epochs: 4
learning_rate: 5e-5
