# Kishimoto et al. (2020), Table 3: one-versus-all. The paper used as many negative as positive examples,
# which we take to include the test set.
settings: {recipe: kishimoto, dataset_name: pdtb2, balance_train: true}
systems:
  BERT: {}
  BERT+ICP: {icp: true}
  BERT+DT: {pretrain: {objective: dt}}
  BERT+DT+ICP: {pretrain: {objective: dt}, icp: true}
  BERT+ECP: {pretrain: {objective: ecp}}
  BERT+ECP+ICP: {pretrain: {objective: ecp}, icp: true}
grid:
  label_set: [comparison-vs-all, contingency-vs-all, expansion-vs-all, temporal-vs-all]
paper:
  BERT, label_set=comparison-vs-all: {test_balanced_f1: 72.74}
  BERT, label_set=contingency-vs-all: {test_balanced_f1: 71.67}
  BERT, label_set=expansion-vs-all: {test_balanced_f1: 70.27}
  BERT, label_set=temporal-vs-all: {test_balanced_f1: 76.47}
  BERT+ICP, label_set=comparison-vs-all: {test_balanced_f1: 73.84}
  BERT+ICP, label_set=contingency-vs-all: {test_balanced_f1: 70.91}
  BERT+ICP, label_set=expansion-vs-all: {test_balanced_f1: 69.80}
  BERT+ICP, label_set=temporal-vs-all: {test_balanced_f1: 76.76}
  BERT+DT, label_set=comparison-vs-all: {test_balanced_f1: 74.43}
  BERT+DT, label_set=contingency-vs-all: {test_balanced_f1: 73.01}
  BERT+DT, label_set=expansion-vs-all: {test_balanced_f1: 70.37}
  BERT+DT, label_set=temporal-vs-all: {test_balanced_f1: 77.70}
  BERT+DT+ICP, label_set=comparison-vs-all: {test_balanced_f1: 76.60}
  BERT+DT+ICP, label_set=contingency-vs-all: {test_balanced_f1: 74.28}
  BERT+DT+ICP, label_set=expansion-vs-all: {test_balanced_f1: 70.78}
  BERT+DT+ICP, label_set=temporal-vs-all: {test_balanced_f1: 77.45}
  BERT+ECP, label_set=comparison-vs-all: {test_balanced_f1: 75.46}
  BERT+ECP, label_set=contingency-vs-all: {test_balanced_f1: 73.01}
  BERT+ECP, label_set=expansion-vs-all: {test_balanced_f1: 72.86}
  BERT+ECP, label_set=temporal-vs-all: {test_balanced_f1: 80.88}
  BERT+ECP+ICP, label_set=comparison-vs-all: {test_balanced_f1: 77.28}
  BERT+ECP+ICP, label_set=contingency-vs-all: {test_balanced_f1: 73.85}
  BERT+ECP+ICP, label_set=expansion-vs-all: {test_balanced_f1: 73.40}
  BERT+ECP+ICP, label_set=temporal-vs-all: {test_balanced_f1: 79.41}
