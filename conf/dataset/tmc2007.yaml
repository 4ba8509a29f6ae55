# Mulan's version with 500 selected features.
defaults: [shared/normalised@_here_, _self_]
name: tmc2007
standing: other
domain: Text
source: github.com/tsoumakas/mulan
credit: Srivastava and Zane-Ulman, IEEE Aerospace Conference 2005
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/tmc2007
files:
  - file: tmc2007/tmc2007-500.arff
    sha256: 3ea7e95dd80a78a3e7d521d77c3371bfef888da1d364b5a3bb71c7222ad7f013
  - file: tmc2007/tmc2007.xml
    sha256: cb6a67c8ae72fd9b47d89f77aa5b7f6cafb4ba9c20b1124c65a95a3f2caec38d
settings:
  cv.copies: apart # its folds follow the literature
