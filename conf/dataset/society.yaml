# Stands in for the paper's version of this Yahoo collection, which could not be rebuilt.
defaults: [shared/normalised@_here_, _self_]
name: society
standing: stand_in
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: society/Society.mat
    sha256: fe2c60b24712c4fa4d7706c56d88b29d9f686e1ece3853f1f42c310b839648ea
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
