# Stands in for the paper's version of this Yahoo collection, which could not be rebuilt.
defaults: [shared/normalised@_here_, _self_]
name: entertainment
standing: stand_in
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: entertainment/Entertainment.mat
    sha256: 624bd824ec67786119fe58302a2983a57865f9dcf21d9ba0b8f40469f647a231
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
