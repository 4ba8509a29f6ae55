defaults: [shared/normalised@_here_, _self_]
name: yeast
standing: paper
domain: Biology
source: github.com/tsoumakas/mulan
credit: Elisseeff and Weston, NIPS 2001
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/yeast
files:
  - file: yeast/yeast.arff
    sha256: 55c07a3b6ff885ae338fb6987a1d57f55572b29809922c2822c4885c61230dd7
  - file: yeast/yeast.xml
    sha256: c3056cc26444b5158b1588d1b73bec9c45429e10f0957ad085903423cb81f247
settings:
  cv.copies: apart # its folds follow the literature
