name: emotions
standing: paper
domain: Audio
source: github.com/tsoumakas/mulan
credit: Trohidis, Tsoumakas, Kalliris and Vlahavas, ISMIR 2008
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/emotions
files:
  - file: emotions/emotions.arff
    sha256: 6f2f790047073d1293ac0872c0d55f2dc98b6177802fc96c6b66b309dfee1e4b
  - file: emotions/emotions.xml
    sha256: dbce8e6ccbbb2fcbfd9e9edbb230d7ed12692c6e13f59fdbc0161fa9b6cf2dc0
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
