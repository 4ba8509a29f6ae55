name: birds
standing: other
domain: Audio
source: github.com/tsoumakas/mulan
credit: Briggs et al., IEEE MLSP 2013
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/birds
files:
  - file: birds/birds-train.arff
    sha256: 8f215db6ee163149901e753977f631ba8bea0e0e8e1abc42b234414822f8ae36
  - file: birds/birds-test.arff
    sha256: 51ba6326d65ccdd7c755b6461280eb6d2769c7f59d8e12fd4250f91e6ca28326
  - file: birds/birds.xml
    sha256: 0f4ea547b2b3d538c8402662daf689e0d4520cc8b4f5ba113c2e7c01700f010f
nominal: one_hot
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
