extends: cpkd-pdtb2-top
model_name_or_path: FacebookAI/roberta-large
