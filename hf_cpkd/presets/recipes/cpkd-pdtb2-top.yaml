extends: cpkd
dataset_name: pdtb2
label_set: pdtb-top
hint_ratio: 0.1
