# The bundled model. It needs --text_dir, a folder of openly licensed text.
model_name_or_path: FacebookAI/roberta-base
dataset_name: gdtb
# The genres whose text is CC BY or CC BY-SA.
train_documents: [GUM_academic_*, GUM_bio_*, GUM_court_*, GUM_interview_*, GUM_news_*, GUM_voyage_*]
use_peft: true
normalization: natural
answer_set: pdtb3-wide
connective_rule: any
sense_pooling: sum
explicit_pairs: 8000
alpha: 1
num_train_epochs: 4
calibration: bias
