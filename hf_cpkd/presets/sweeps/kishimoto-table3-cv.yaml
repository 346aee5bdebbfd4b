# Kishimoto et al. (2020), Table 3: the second level under cross-validation. Its F1 is accuracy.
settings: {recipe: kishimoto, dataset_name: pdtb2, label_set: pdtb2-11, split_scheme: cv10}
systems:
  BERT: {}
  BERT+ICP: {icp: true}
  BERT+DT: {pretrain: {objective: dt}}
  BERT+DT+ICP: {pretrain: {objective: dt}, icp: true}
  BERT+ECP: {pretrain: {objective: ecp}}
  BERT+ECP+ICP: {pretrain: {objective: ecp}, icp: true}
folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
paper:
  BERT: {test_accuracy: 49.30}
  BERT+ICP: {test_accuracy: 49.47}
  BERT+DT: {test_accuracy: 50.20}
  BERT+DT+ICP: {test_accuracy: 50.20}
  BERT+ECP: {test_accuracy: 51.68}
  BERT+ECP+ICP: {test_accuracy: 51.79}
