# Emotions of tweets (task E-c). The training and development files train, and the last one tests.
name: semeval2018
standing: other
domain: Text
source: github.com/cbaziotis/ntua-slp-semeval2018
credit: Mohammad, Bravo-Marquez, Salameh and Kiritchenko, SemEval 2018
url: https://raw.githubusercontent.com/cbaziotis/ntua-slp-semeval2018/291038d032d9cc7604148345754958695eeb8f11/datasets/task1/E-c
files:
  - file: semeval2018/E-c-En-train.txt
    sha256: 498893ef1ecc5698d44ba9fd815d3ee88278f24fc549b202ddf36a4452f96675
  - file: semeval2018/E-c-En-dev.txt
    sha256: 1124cf56bd255fadea9e734a13133a9bd2202022f6d8a0ea560f076d8562517f
  - file: semeval2018/E-c-En-test-gold.txt
    sha256: e2e1d2af0aeb381cd37c7c4fbbd833eed929cab610a7a027c80b8e4f7aa07df5
given_split: true
labels: -11
drop: [ID]
text: [Tweet]
embed: null
settings:
  scaling: minmax
