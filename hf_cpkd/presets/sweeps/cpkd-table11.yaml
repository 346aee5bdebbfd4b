# Wu et al. (2023), Table 11: F1 per sense, in senses.md.
systems:
  CP-KD: {recipe: cpkd-pdtb2-second}
paper:
  CP-KD:
    test_macro_f1: 44.77
    Comparison.Concession f1: 10.00
    Comparison.Contrast f1: 67.44
    Contingency.Cause f1: 67.66
    Contingency.Pragmatic cause f1: 0
    Expansion.Alternative f1: 66.67
    Expansion.Conjunction f1: 60.14
    Expansion.Instantiation f1: 77.06
    Expansion.List f1: 15.38
    Expansion.Restatement f1: 61.50
    Temporal.Asynchronous f1: 66.67
    Temporal.Synchrony f1: 0
