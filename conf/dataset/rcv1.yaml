# Subset 1, cut to 944 features. They are 0/1, where the original has tf-idf weights.
defaults: [shared/normalised@_here_, _self_]
name: rcv1
standing: other
domain: Text
source: github.com/ZesenChen/multi-label-dataset
credit: Lewis et al., JMLR 2004
url: https://raw.githubusercontent.com/ZesenChen/multi-label-dataset/5f20611a8d70aa0de7eb6edf6cf568d271ed0043
files:
  - file: rcv1/rcv1subset1_top944.mat
    sha256: b2ee886a52fc33753a246afd5025e5e1bc91be8bc95533798e9abf87974f8495
settings:
  cv.copies: apart # its folds follow the literature
