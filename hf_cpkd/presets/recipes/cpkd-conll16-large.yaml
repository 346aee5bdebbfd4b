extends: cpkd-conll16
model_name_or_path: FacebookAI/roberta-large
