defaults: [shared/normalised@_here_, _self_]
name: bibtex
standing: other
domain: Text
source: github.com/tsoumakas/mulan
credit: Katakis, Tsoumakas and Vlahavas, ECML/PKDD Discovery Challenge 2008; tagged by BibSonomy's users
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/bibtex
files:
  - file: bibtex/bibtex.arff
    sha256: a282a6d1fb3cdaf39bde3f81cd4e6079850a7a538a6bc44f8b4ed95dfe1e5014
  - file: bibtex/bibtex.xml
    sha256: 08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232
settings:
  cv.copies: apart # its folds follow the literature
