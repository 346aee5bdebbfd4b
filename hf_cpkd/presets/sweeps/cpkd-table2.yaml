# Wu et al. (2023), Table 2: CP-KD, base and large. Its 75.43 is the best of the ten seeds in cpkd-figure4.
systems:
  pdtb2-top: {recipe: cpkd-pdtb2-top}
  pdtb2-second: {recipe: cpkd-pdtb2-second}
  conll16: {recipe: cpkd-conll16}
  pdtb3-top: {recipe: cpkd-pdtb3-top}
  pdtb3-second: {recipe: cpkd-pdtb3-second}
  pdtb2-top-large: {recipe: cpkd-pdtb2-top-large}
  pdtb2-second-large: {recipe: cpkd-pdtb2-second-large}
  conll16-large: {recipe: cpkd-conll16-large}
  pdtb3-top-large: {recipe: cpkd-pdtb3-top-large}
  pdtb3-second-large: {recipe: cpkd-pdtb3-second-large}
paper:
  pdtb2-top: {test_macro_f1: 68.86, test_accuracy: 75.43}
  pdtb2-second: {test_macro_f1: 44.77, test_accuracy: 64.00}
  conll16: {test_accuracy: 62.79, blind_accuracy: 57.24}
  pdtb3-top: {test_macro_f1: 72.07, test_accuracy: 77.00}
  pdtb3-second: {test_macro_f1: 50.12, test_accuracy: 66.21}
  pdtb2-top-large: {test_macro_f1: 71.88, test_accuracy: 76.77}
  pdtb2-second-large: {test_macro_f1: 47.78, test_accuracy: 66.41}
  conll16-large: {test_accuracy: 67.23, blind_accuracy: 59.86}
  pdtb3-top-large: {test_macro_f1: 75.52, test_accuracy: 78.56}
  pdtb3-second-large: {test_macro_f1: 52.16, test_accuracy: 67.84}
