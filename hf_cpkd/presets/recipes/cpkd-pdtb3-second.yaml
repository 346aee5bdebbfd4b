extends: cpkd
dataset_name: pdtb3
label_set: pdtb3-17
hint_ratio: 0.1
