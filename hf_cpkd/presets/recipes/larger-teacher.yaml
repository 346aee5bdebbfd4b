# roberta-base teaches distilroberta-base, on raw text too. It needs --text_dir, a folder of English text.
model_name_or_path: distilbert/distilroberta-base
teacher_backbone: FacebookAI/roberta-base
dataset_name: gdtb
hint_ratio: 0
normalization: natural
answer_set: pdtb3-wide
connective_rule: any
sense_pooling: sum
unlabelled_pairs: 6000
learning_rate: 5e-5
num_train_epochs: 2
