extends: cpkd-pdtb3-second
model_name_or_path: FacebookAI/roberta-large
