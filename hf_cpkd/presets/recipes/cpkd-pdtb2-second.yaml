extends: cpkd
dataset_name: pdtb2
label_set: pdtb2-11
hint_ratio: 0.1
