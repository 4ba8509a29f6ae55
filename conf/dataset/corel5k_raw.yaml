defaults: [shared/normalised@_here_, _self_]
name: corel5k_raw
standing: other
domain: Image
source: github.com/tsoumakas/mulan
credit: Duygulu, Barnard, de Freitas and Forsyth, ECCV 2002
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/corel5k
files:
  - file: corel5k/Corel5k-sparse.arff
    sha256: 12c06161d2367f919f6da912089a6c9180c115cfcefa37afacfdeb903930eb7e
  - file: corel5k/Corel5k.xml
    sha256: 54ef6a6ccb7ca9b77524052b34b306d5d501661a5609b9d1cc7085b2b597679d
settings:
  cv.copies: apart # its folds follow the literature
