defaults: [shared/normalised@_here_, _self_]
name: science
standing: other
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: science/science.mat
    sha256: 05a3d13b24a9024a2cedd43a97b85d955a0ccefd428b78f718babe80feb86121
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
