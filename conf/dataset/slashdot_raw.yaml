defaults: [shared/normalised@_here_, _self_]
name: slashdot_raw
standing: other
domain: Text
source: github.com/lehneres/edu.uni-tuebingen
credit: Read, PhD thesis, University of Waikato, 2010; from slashdot.org
url: https://raw.githubusercontent.com/lehneres/edu.uni-tuebingen/c3276a50e69e076dc9e1dd41632c898fe10987de/data
files:
  - file: slashdot/SLASHDOT-F.arff
    sha256: 35c7b933211fc39c623252f2289de1460f588265a3df8be2c97f3090708476eb
  - file: slashdot/SLASHDOT-F.xml
    sha256: bbcc6b7fcf22feb27c9810aec6f6db513bcdc021b1dfbfa2d22a3be025085028
settings:
  cv.copies: apart # its folds follow the literature
