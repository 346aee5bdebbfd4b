# The options beyond the papers, on GDTB's validation split. It needs --text_dir.
settings: {dataset_name: gdtb, model: distilbert/distilroberta-base, normalization: natural, do_predict: false}
systems:
  Natural text: {alpha: 1}
  Any word: {alpha: 1, answer_set: pdtb3-wide, connective_rule: any, sense_pooling: sum}
  Explicit pairs: {alpha: 1, answer_set: pdtb3-wide, connective_rule: any, sense_pooling: sum, explicit_pairs: 8000}
  Teacher alone: {recipe: larger-teacher, model: FacebookAI/roberta-base, alpha: 1, unlabelled_pairs: 0}
  Larger teacher: {recipe: larger-teacher}
seeds: [1]
