# Kishimoto et al. (2020), Table 3: the second level. Its F1 is micro-averaged, which is accuracy.
settings: {recipe: kishimoto, dataset_name: pdtb2, label_set: pdtb2-11}
systems:
  BERT: {}
  BERT+ICP: {icp: true}
  BERT+DT: {pretrain: {objective: dt}}
  BERT+DT+ICP: {pretrain: {objective: dt}, icp: true}
  BERT+ECP: {pretrain: {objective: ecp}}
  BERT+ECP+ICP: {pretrain: {objective: ecp}, icp: true}
grid:
  split_scheme: [lin, ji]
paper:
  BERT, split_scheme=lin: {test_accuracy: 52.72}
  BERT, split_scheme=ji: {test_accuracy: 51.40}
  BERT+ICP, split_scheme=lin: {test_accuracy: 51.62}
  BERT+ICP, split_scheme=ji: {test_accuracy: 52.42}
  BERT+DT, split_scheme=lin: {test_accuracy: 52.74}
  BERT+DT, split_scheme=ji: {test_accuracy: 52.90}
  BERT+DT+ICP, split_scheme=lin: {test_accuracy: 52.57}
  BERT+DT+ICP, split_scheme=ji: {test_accuracy: 52.90}
  BERT+ECP, split_scheme=lin: {test_accuracy: 52.39}
  BERT+ECP, split_scheme=ji: {test_accuracy: 54.32}
  BERT+ECP+ICP, split_scheme=lin: {test_accuracy: 52.74}
  BERT+ECP+ICP, split_scheme=ji: {test_accuracy: 54.09}
