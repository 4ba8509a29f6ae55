# Built in: one to three handwritten digits laid over each other, labelled with the digits present.
name: digits
standing: other
domain: Image
source: scikit-learn's digits, overlaid
credit: Alpaydin and Kaynak, Optical Recognition of Handwritten Digits, UCI repository, 1998
built_in: digits
settings:
  cv.copies: apart # its folds follow the literature
