# Scored on the development file, so that a design can be chosen without the test file.
defaults: [goemotions, _self_]
name: goemotions_dev
files:
  - file: goemotions/train.tsv
    sha256: 1c254a142be5c00e80d819b9ae1bbd36d94b2eeb8f4b1271846508d57e57d9c5
  - file: goemotions/dev.tsv
    sha256: 575489c079c9de1097062a01738f998590d6b7ead66dd1c9fd1d2ba01fd8bc62
