defaults: [shared/normalised@_here_, _self_]
name: ohsumed
standing: other
domain: Text
source: github.com/lehneres/edu.uni-tuebingen
credit: Hersh et al., SIGIR 1994; Joachims, ECML 1998
url: https://raw.githubusercontent.com/lehneres/edu.uni-tuebingen/c3276a50e69e076dc9e1dd41632c898fe10987de/data
files:
  - file: ohsumed/OHSUMED-F.arff
    sha256: b72ee2d653be2ca6c9baaa7afa747025118a836c414a4b578ee2a705838340b6
  - file: ohsumed/OHSUMED-F.xml
    sha256: 104f788248361c378c952ac8b413d25ea32c4789932537c40c5fe080237baef7
settings:
  cv.copies: apart # its folds follow the literature
