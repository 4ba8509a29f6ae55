defaults: [shared/normalised@_here_, _self_]
name: education
standing: other
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: education/education.mat
    sha256: d5f9ddaa63060f0a5fc6e5699b687aba7c2c277784761957c517ca0f6355718e
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
