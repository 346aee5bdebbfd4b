# Kishimoto et al. (2020), Table 3: the top level.
settings: {recipe: kishimoto, dataset_name: pdtb2, label_set: pdtb-top}
systems:
  BERT: {}
  BERT+ICP: {icp: true}
  BERT+DT: {pretrain: {objective: dt}}
  BERT+DT+ICP: {pretrain: {objective: dt}, icp: true}
  BERT+ECP: {pretrain: {objective: ecp}}
  BERT+ECP+ICP: {pretrain: {objective: ecp}, icp: true}
paper:
  BERT: {test_macro_f1: 55.07, test_accuracy: 61.99}
  BERT+ICP: {test_macro_f1: 55.19, test_accuracy: 62.89}
  BERT+DT: {test_macro_f1: 55.47, test_accuracy: 63.03}
  BERT+DT+ICP: {test_macro_f1: 54.83, test_accuracy: 62.65}
  BERT+ECP: {test_macro_f1: 58.48, test_accuracy: 65.26}
  BERT+ECP+ICP: {test_macro_f1: 56.40, test_accuracy: 64.02}
