# Wu et al. (2023), Table 7: explicit relations.
systems:
  KD-EDRR: {recipe: kd-edrr}
paper:
  KD-EDRR: {test_macro_f1: 95.59, test_accuracy: 96.39}
