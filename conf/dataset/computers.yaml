defaults: [shared/normalised@_here_, _self_]
name: computers
standing: other
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: computers/Computers.mat
    sha256: 8cb60b3cabc5f53206d4c18bd77dda2c01301fc0856651f901e593ed4c209b59
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
