# The Guardian's part of the news collection 3sources, with 1,000 word weights.
defaults: [shared/normalised@_here_, _self_]
name: guardian
standing: other
domain: Text
source: github.com/JiaxuanGood/MLDE
credit: Greene and Cunningham, ECML PKDD 2009
url: https://raw.githubusercontent.com/JiaxuanGood/MLDE/4e8b1f73b9b438a06364326c999808bc5b539371/data/3sources_guardian1000
files:
  - file: guardian/3sources_guardian1000-train.arff
    sha256: 020a6b52de5da9b5c10df93f9dac0b13c08522d2c31905ef373db1e2d1129bce
  - file: guardian/3sources_guardian1000-test.arff
    sha256: e156e446f6551581609d73379f4d4dcadf9e397d93e824675a1da7c6b5601e01
labels: -6
