name: flags
standing: paper
domain: Image
source: github.com/tsoumakas/mulan
credit: Goncalves, Plastino and Freitas, ICTAI 2013, after Forsyth's UCI Flags
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/flags
files:
  - file: flags/flags.arff
    sha256: d3ed8b5683f1b27e68069aad2c29388bb57d4caa5041b559e646cc3854a0cd1e
  - file: flags/flags.xml
    sha256: 7c9ed21a91b716b91f811323e20ee5a260ea2da62a5edcfeb1b91ec855a48f17
nominal: codes # the paper counts 19 features
settings:
  cv.copies: apart # its folds follow the literature
  scaling: minmax
