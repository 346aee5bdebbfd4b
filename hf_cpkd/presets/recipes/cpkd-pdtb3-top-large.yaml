extends: cpkd-pdtb3-top
model_name_or_path: FacebookAI/roberta-large
