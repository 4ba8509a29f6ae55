defaults: [shared/normalised@_here_, _self_]
name: social
standing: other
domain: Text
source: github.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection
credit: Ueda and Saito, NIPS 2002; reduced to 5000 rows by Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/peipeilihfut/PMLFS_Partial-Multi-Label-Feature-Selection/88e0711cfc9fca90abbbc77bf8528617bb1f7645/data
files:
  - file: social/social.mat
    sha256: 374d81bd3de6b3e95f4ce2ded61dac6c0298dce866690b73ebb871b5beb2b012
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
