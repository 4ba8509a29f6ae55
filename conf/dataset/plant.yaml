# PlantPseAAC: pseudo amino acid composition, not the version with Gene Ontology features.
name: plant
standing: other
domain: Biology
source: github.com/hxtruong6/pre-order-for-mlc
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/ee3fb221be91d03bcb72146483ed7fa81f2ede5e/data
files:
  - file: plant/PlantPseAAC.arff
    sha256: 50d1a08e8c27fbff0d536f096f6ab644a023ce44ca35a3e2b69d9a87cd32e4c7
labels: -12
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
