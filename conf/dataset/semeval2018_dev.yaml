# Scored on the development file, so that a design can be chosen without the test file.
defaults: [semeval2018, _self_]
name: semeval2018_dev
files:
  - file: semeval2018/E-c-En-train.txt
    sha256: 498893ef1ecc5698d44ba9fd815d3ee88278f24fc549b202ddf36a4452f96675
  - file: semeval2018/E-c-En-dev.txt
    sha256: 1124cf56bd255fadea9e734a13133a9bd2202022f6d8a0ea560f076d8562517f
