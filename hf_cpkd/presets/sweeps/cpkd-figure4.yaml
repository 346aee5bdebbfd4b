# Wu et al. (2023), Figure 4 and Table 13: alpha and temperature, as the mean of ten seeds. Its cells are Table 14.
systems:
  CP-KD: {recipe: cpkd-pdtb2-top}
grid:
  alpha: [0.3, 0.4, 0.5, 0.6, 0.7]
  temperature: [1, 2, 3, 4, 5]
seeds: [20221026, 20221027, 20221028, 20221029, 20221030, 20221031, 20221032, 20221033, 20221034, 20221035]
paper:
  CP-KD, alpha=0.3, temperature=1: {test_macro_f1: 68.18, test_accuracy: 74.57}
  CP-KD, alpha=0.3, temperature=2: {test_macro_f1: 67.66, test_accuracy: 74.23}
  CP-KD, alpha=0.3, temperature=3: {test_macro_f1: 67.90, test_accuracy: 74.42}
  CP-KD, alpha=0.3, temperature=4: {test_macro_f1: 67.85, test_accuracy: 74.46}
  CP-KD, alpha=0.3, temperature=5: {test_macro_f1: 67.88, test_accuracy: 74.31}
  CP-KD, alpha=0.4, temperature=1: {test_macro_f1: 68.28, test_accuracy: 74.59}
  CP-KD, alpha=0.4, temperature=2: {test_macro_f1: 68.19, test_accuracy: 74.53}
  CP-KD, alpha=0.4, temperature=3: {test_macro_f1: 67.92, test_accuracy: 74.38}
  CP-KD, alpha=0.4, temperature=4: {test_macro_f1: 67.80, test_accuracy: 74.30}
  CP-KD, alpha=0.4, temperature=5: {test_macro_f1: 67.79, test_accuracy: 74.28}
  CP-KD, alpha=0.5, temperature=1: {test_macro_f1: 67.84, test_accuracy: 74.42}
  CP-KD, alpha=0.5, temperature=2: {test_macro_f1: 67.71, test_accuracy: 74.37}
  CP-KD, alpha=0.5, temperature=3: {test_macro_f1: 67.55, test_accuracy: 74.12}
  CP-KD, alpha=0.5, temperature=4: {test_macro_f1: 67.59, test_accuracy: 74.08}
  CP-KD, alpha=0.5, temperature=5: {test_macro_f1: 67.59, test_accuracy: 74.04}
  CP-KD, alpha=0.6, temperature=1: {test_macro_f1: 67.70, test_accuracy: 74.16}
  CP-KD, alpha=0.6, temperature=2: {test_macro_f1: 67.39, test_accuracy: 74.14}
  CP-KD, alpha=0.6, temperature=3: {test_macro_f1: 67.67, test_accuracy: 74.21}
  CP-KD, alpha=0.6, temperature=4: {test_macro_f1: 67.53, test_accuracy: 74.04}
  CP-KD, alpha=0.6, temperature=5: {test_macro_f1: 67.56, test_accuracy: 74.07}
  CP-KD, alpha=0.7, temperature=1: {test_macro_f1: 67.08, test_accuracy: 73.85}
  CP-KD, alpha=0.7, temperature=2: {test_macro_f1: 67.28, test_accuracy: 73.93}
  CP-KD, alpha=0.7, temperature=3: {test_macro_f1: 67.22, test_accuracy: 74.01}
  CP-KD, alpha=0.7, temperature=4: {test_macro_f1: 67.29, test_accuracy: 73.93}
  CP-KD, alpha=0.7, temperature=5: {test_macro_f1: 67.05, test_accuracy: 73.78}
