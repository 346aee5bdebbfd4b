extends: cpkd
dataset_name: conll16
label_set: conll16-14
hint_ratio: 0.4
