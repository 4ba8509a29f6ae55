defaults: [shared/normalised@_here_, _self_]
name: recreation
standing: other
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: recreation/recreation.mat
    sha256: 1832f4983d4758184fbcda96804d0b1e4cd5e221f956b2ec0776170b516c2177
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
