# Wu et al. (2023), Table 4: the share of hinted rows.
systems:
  pdtb2-top: {recipe: cpkd-pdtb2-top}
  pdtb3-top: {recipe: cpkd-pdtb3-top}
  conll16: {recipe: cpkd-conll16}
grid:
  hint_ratio: [0, 0.1, 0.4, 0.7, 1]
paper:
  pdtb2-top, hint_ratio=0: {test_macro_f1: 68.49, test_accuracy: 74.76}
  pdtb2-top, hint_ratio=0.1: {test_macro_f1: 68.86, test_accuracy: 75.43}
  pdtb2-top, hint_ratio=0.4: {test_macro_f1: 68.13, test_accuracy: 74.57}
  pdtb2-top, hint_ratio=0.7: {test_macro_f1: 68.06, test_accuracy: 74.38}
  pdtb2-top, hint_ratio=1: {test_macro_f1: 67.91, test_accuracy: 74.38}
  pdtb3-top, hint_ratio=0: {test_macro_f1: 71.64, test_accuracy: 76.46}
  pdtb3-top, hint_ratio=0.1: {test_macro_f1: 72.07, test_accuracy: 77.00}
  pdtb3-top, hint_ratio=0.4: {test_macro_f1: 72.35, test_accuracy: 76.46}
  pdtb3-top, hint_ratio=0.7: {test_macro_f1: 72.29, test_accuracy: 76.59}
  pdtb3-top, hint_ratio=1: {test_macro_f1: 71.34, test_accuracy: 76.05}
  conll16, hint_ratio=0: {test_accuracy: 61.62}
  conll16, hint_ratio=0.1: {test_accuracy: 62.14}
  conll16, hint_ratio=0.4: {test_accuracy: 62.79}
  conll16, hint_ratio=0.7: {test_accuracy: 61.88}
  conll16, hint_ratio=1: {test_accuracy: 61.88}
