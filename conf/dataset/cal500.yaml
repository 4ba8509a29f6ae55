name: cal500
standing: paper
domain: Audio
source: github.com/tsoumakas/mulan
credit: Turnbull, Barrington, Torres and Lanckriet, IEEE TASLP 2008
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/cal500
files:
  - file: cal500/cal500.arff
    sha256: cfe6097ba5fd6e8584e54911ab9783dcab34e898446b7c9370c71d477eae56d3
  - file: cal500/cal500.xml
    sha256: 877e128531268d7661faa3e44f7bb43cbcda829c0895e49879168775b192728c
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
method_settings:
  llsf: {scaling: none}
