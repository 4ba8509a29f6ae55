defaults: [shared/normalised@_here_, _self_]
name: enron
standing: paper
domain: Text
source: github.com/tsoumakas/mulan
credit: Klimt and Yang, ECML 2004; labelled by UC Berkeley's Enron Email Analysis Project; this form by Read, Pfahringer and Holmes, ICDM 2008
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/enron
files:
  - file: enron/enron.arff
    sha256: d0889ef0576d4e7b5ec0df3b3e4760e476ac11a6e7d7ddeee4c4a34470dedf97
  - file: enron/enron.xml
    sha256: ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b
settings:
  cv.copies: apart # its folds follow the literature
