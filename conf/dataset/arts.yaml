defaults: [shared/normalised@_here_, _self_]
name: arts
standing: paper
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: arts/arts.mat
    sha256: 978dfa84613f4bacf801f5292a31c7e8a40696b34a9c4c5b3514830d61f160d5
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
