# Wu et al. (2023), Table 12: F1 per sense, in senses.md.
systems:
  CP-KD: {recipe: cpkd-pdtb3-second}
paper:
  CP-KD:
    test_macro_f1: 50.12
    Comparison.Concession f1: 56.65
    Comparison.Contrast f1: 52.86
    Comparison.Similarity f1: 66.67
    Contingency.Cause f1: 71.90
    Contingency.Cause+Belief f1: 0
    Contingency.Cause+SpeechAct f1: 0
    Contingency.Condition f1: 85.71
    Contingency.Purpose f1: 95.56
    Expansion.Conjunction f1: 65.91
    Expansion.Disjunction f1: 0
    Expansion.Equivalence f1: 10.53
    Expansion.Instantiation f1: 74.24
    Expansion.Level-of-detail f1: 59.57
    Expansion.Manner f1: 57.89
    Expansion.Substitution f1: 64.29
    Temporal.Asynchronous f1: 68.37
    Temporal.Synchronous f1: 21.82
