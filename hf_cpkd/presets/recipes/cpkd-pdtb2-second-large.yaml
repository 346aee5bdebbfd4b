extends: cpkd-pdtb2-second
model_name_or_path: FacebookAI/roberta-large
