defaults: [shared/normalised@_here_, _self_]
name: llog_raw
standing: other
domain: Text
source: github.com/mrapp-ke/MLRL-Boomer
credit: Read, PhD thesis, University of Waikato, 2010; from Language Log
url: https://raw.githubusercontent.com/mrapp-ke/MLRL-Boomer/9041bf230655848fc77f60b38a46596e08d9975a/python/tests/res/data
files:
  - file: llog/langlog.arff
    sha256: c680833ef5163d67a6a13c06c277420abb125c164a30b0fcf874383324d3cf95
  - file: llog/langlog.xml
    sha256: 5110d363b6d047c96ca27769d7f033cd8c195e9701e7107e1071d4b7ae51195b
settings:
  cv.copies: apart # its folds follow the literature
