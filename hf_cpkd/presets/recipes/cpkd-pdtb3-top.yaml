extends: cpkd
dataset_name: pdtb3
label_set: pdtb-top
hint_ratio: 0.1
