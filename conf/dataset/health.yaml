# Stands in for the paper's version of this Yahoo collection, which could not be rebuilt.
defaults: [shared/normalised@_here_, _self_]
name: health
standing: stand_in
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: health/Health.mat
    sha256: c60fc9fb960bd77a09961d84b29e9fa73a25445452742d5c784ffeae7f64075b
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
