# Wu et al. (2023), Table 6: the templates of ConnPrompt, and their vote. Without a teacher they only approximate
# ConnPrompt, so no figure is beside those rows.
settings: {recipe: cpkd-pdtb3-top}
systems:
  No teacher 1: {alpha: 1, template: cpkd}
  No teacher 2: {alpha: 1, template: connprompt2}
  No teacher 3: {alpha: 1, template: connprompt3}
  CP-KD 1: {template: cpkd}
  CP-KD 2: {template: connprompt2}
  CP-KD 3: {template: connprompt3}
votes:
  No teacher, multi-prompt: [No teacher 1, No teacher 2, No teacher 3]
  CP-KD, multi-prompt: [CP-KD 1, CP-KD 2, CP-KD 3]
paper:
  CP-KD 1: {test_macro_f1: 72.07, test_accuracy: 77.00}
  CP-KD 2: {test_macro_f1: 71.84, test_accuracy: 76.32}
  CP-KD 3: {test_macro_f1: 71.80, test_accuracy: 76.53}
  CP-KD, multi-prompt: {test_macro_f1: 72.89, test_accuracy: 77.54}
