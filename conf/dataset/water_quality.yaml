name: water_quality
standing: other
domain: Chemistry
source: github.com/hxtruong6/pre-order-for-mlc
credit: Blockeel, Dzeroski and Grbovic, PKDD 1999
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/ee3fb221be91d03bcb72146483ed7fa81f2ede5e/data
files:
  - file: water_quality/Water-quality.arff
    sha256: 8beabee5bd321dd5e6ad5b33debdac4525286c21ba8799b985029c8c40b27370
labels: 14
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
