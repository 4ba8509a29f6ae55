# GpositivePseAAC: pseudo amino acid composition, not the version with Gene Ontology features.
name: gpositive
standing: other
domain: Biology
source: github.com/hxtruong6/pre-order-for-mlc
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/ee3fb221be91d03bcb72146483ed7fa81f2ede5e/data
files:
  - file: gpositive/GpositivePseAAC.arff
    sha256: cb223d960bb04595de34fa98ba994a792d19b69f54d3deb9c1b6fcc731a1939a
labels: -4
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
