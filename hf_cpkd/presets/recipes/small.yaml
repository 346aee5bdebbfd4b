# A student of half the depth, taught by the bundled model. It needs --text_dir, a folder of English text.
model_name_or_path: distilbert/distilroberta-base
teacher_model_name_or_path: bundled
dataset_name: sample
normalization: natural
answer_set: pdtb3-wide
connective_rule: any
sense_pooling: sum
unlabelled_pairs: 4000
learning_rate: 5e-5
num_train_epochs: 2
