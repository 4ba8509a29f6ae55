# Stands in for the paper's version of this Yahoo collection, which could not be rebuilt.
defaults: [shared/normalised@_here_, _self_]
name: business
standing: stand_in
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: business/Business.mat
    sha256: b91c9069b80ce0e56ec4b018714d252c19c3fe7cfeec70038088647e1c39b00e
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
