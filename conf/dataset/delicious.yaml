defaults: [shared/normalised@_here_, _self_]
name: delicious
standing: other
domain: Text
source: github.com/tsoumakas/mulan
credit: Tsoumakas, Katakis and Vlahavas, MMD workshop 2008
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/delicious
files:
  - file: delicious/delicious.arff
    sha256: b944de0bca910050c11d97eed57d17b073110ea3646a587f3d15d127cf581aab
  - file: delicious/delicious.xml
    sha256: 4e0c0f93c7d86a39b9fca4aaefaa00e9428f2c80277732dfbf03ca48e2c14da2
settings:
  cv.copies: apart # its folds follow the literature
