# Wu et al. (2023), Table 3: the ablations.
systems:
  CP-KD: {}
  w/o KD: {alpha: 1}
  w/o MLM: {teacher_head: first_token}
  w/o hint: {hint_ratio: 0}
grid:
  recipe: [cpkd-pdtb2-top, cpkd-pdtb2-second, cpkd-conll16, cpkd-pdtb3-top, cpkd-pdtb3-second]
paper:
  CP-KD, recipe=cpkd-pdtb2-top: {test_macro_f1: 68.86, test_accuracy: 75.43}
  CP-KD, recipe=cpkd-pdtb2-second: {test_macro_f1: 44.77, test_accuracy: 64.00}
  CP-KD, recipe=cpkd-conll16: {test_accuracy: 62.79, blind_accuracy: 57.24}
  CP-KD, recipe=cpkd-pdtb3-top: {test_macro_f1: 72.07, test_accuracy: 77.00}
  CP-KD, recipe=cpkd-pdtb3-second: {test_macro_f1: 50.12, test_accuracy: 66.21}
  w/o KD, recipe=cpkd-pdtb2-top: {test_macro_f1: 63.78, test_accuracy: 70.55}
  w/o KD, recipe=cpkd-pdtb2-second: {test_macro_f1: 39.14, test_accuracy: 61.31}
  w/o KD, recipe=cpkd-conll16: {test_accuracy: 58.62, blind_accuracy: 53.44}
  w/o KD, recipe=cpkd-pdtb3-top: {test_macro_f1: 70.00, test_accuracy: 74.36}
  w/o KD, recipe=cpkd-pdtb3-second: {test_macro_f1: 46.29, test_accuracy: 61.74}
  w/o MLM, recipe=cpkd-pdtb2-top: {test_macro_f1: 66.48, test_accuracy: 73.42}
  w/o MLM, recipe=cpkd-pdtb2-second: {test_macro_f1: 43.16, test_accuracy: 62.46}
  w/o MLM, recipe=cpkd-conll16: {test_accuracy: 60.97, blind_accuracy: 54.93}
  w/o MLM, recipe=cpkd-pdtb3-top: {test_macro_f1: 70.44, test_accuracy: 75.10}
  w/o MLM, recipe=cpkd-pdtb3-second: {test_macro_f1: 48.65, test_accuracy: 63.98}
  w/o hint, recipe=cpkd-pdtb2-top: {test_macro_f1: 68.49, test_accuracy: 74.76}
  w/o hint, recipe=cpkd-pdtb2-second: {test_macro_f1: 43.84, test_accuracy: 62.75}
  w/o hint, recipe=cpkd-conll16: {test_accuracy: 61.62, blind_accuracy: 54.39}
  w/o hint, recipe=cpkd-pdtb3-top: {test_macro_f1: 71.64, test_accuracy: 76.46}
  w/o hint, recipe=cpkd-pdtb3-second: {test_macro_f1: 49.86, test_accuracy: 65.67}
