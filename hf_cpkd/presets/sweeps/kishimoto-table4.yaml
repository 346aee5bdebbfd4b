# Kishimoto et al. (2020), Table 4: scores per sense, in senses.md. Theirs are means over the folds, and ours pooled.
settings: {recipe: kishimoto, dataset_name: pdtb2, label_set: pdtb2-11, split_scheme: cv10}
systems:
  BERT+ECP+ICP: {pretrain: {objective: ecp}, icp: true}
folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
paper:
  BERT+ECP+ICP:
    test_accuracy: 51.86
    Comparison.Concession precision: 0
    Comparison.Concession recall: 0
    Comparison.Concession f1: 0
    Comparison.Contrast precision: 50.21
    Comparison.Contrast recall: 48.76
    Comparison.Contrast f1: 49.43
    Contingency.Cause precision: 54.48
    Contingency.Cause recall: 60.56
    Contingency.Cause f1: 57.32
    Contingency.Pragmatic cause precision: 0
    Contingency.Pragmatic cause recall: 0
    Contingency.Pragmatic cause f1: 0
    Expansion.Alternative precision: 34.64
    Expansion.Alternative recall: 28.33
    Expansion.Alternative f1: 30.64
    Expansion.Conjunction precision: 51.49
    Expansion.Conjunction recall: 57.69
    Expansion.Conjunction f1: 54.39
    Expansion.Instantiation precision: 59.96
    Expansion.Instantiation recall: 58.21
    Expansion.Instantiation f1: 58.97
    Expansion.List precision: 47.20
    Expansion.List recall: 26.20
    Expansion.List f1: 32.53
    Expansion.Restatement precision: 48.08
    Expansion.Restatement recall: 46.51
    Expansion.Restatement f1: 47.17
    Temporal.Asynchronous precision: 48.54
    Temporal.Asynchronous recall: 46.46
    Temporal.Asynchronous f1: 47.41
    Temporal.Synchrony precision: 0
    Temporal.Synchrony recall: 0
    Temporal.Synchrony f1: 0
