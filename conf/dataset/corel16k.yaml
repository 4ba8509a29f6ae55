# The first of ten samples.
defaults: [shared/normalised@_here_, _self_]
name: corel16k
standing: other
domain: Image
source: github.com/KKimura360/MLC_toolbox
credit: Barnard et al., JMLR 2003
url: https://raw.githubusercontent.com/KKimura360/MLC_toolbox/e7987792cc26a81028395a0761b65b2bc89364bd/dataset/matfile
files:
  - file: corel16k/corel16k1.mat
    sha256: 2412babc3b217db8e00aaaa15942c4afdfb3f4e1a3da447d5cdaa893f6f32eb7
settings:
  cv.copies: apart # its folds follow the literature
