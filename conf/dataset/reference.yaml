# Stands in for the paper's version of this Yahoo collection, which could not be rebuilt.
defaults: [shared/normalised@_here_, _self_]
name: reference
standing: stand_in
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: reference/ref.mat
    sha256: 01abf568b544e57f0218209e100a9e4bcd3c0940945b295c110913ef42b445c2
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
