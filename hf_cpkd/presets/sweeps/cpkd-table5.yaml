# Wu et al. (2023), Table 5: the template of PCP. Without a teacher it only approximates PCP, so no figure is beside it.
settings: {template: pcp}
systems:
  No teacher, base: {recipe: cpkd-pdtb2-top, alpha: 1}
  CP-KD, base: {recipe: cpkd-pdtb2-top}
  No teacher, large: {recipe: cpkd-pdtb2-top-large, alpha: 1}
  CP-KD, large: {recipe: cpkd-pdtb2-top-large}
paper:
  CP-KD, base: {test_macro_f1: 67.52, test_accuracy: 74.76}
  CP-KD, large: {test_macro_f1: 71.37, test_accuracy: 76.58}
