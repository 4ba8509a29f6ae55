# Word counts of questions on Stack Exchange, with their tags.
defaults: [shared/cut@_here_, _self_]
name: cooking
standing: other
domain: Text
source: github.com/SaltedPerson/CLML
credit: Charte, Rivera, del Jesus and Herrera, EUROCON 2015; tags by the users of Stack Exchange
url: https://raw.githubusercontent.com/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad/data
files:
  - file: cooking/Stackex_cooking.mat
    sha256: 454d168bc8a29e5d1d7bd889f4d79b9ccd38d504cd31c0d422b06fad3dde0b45
settings:
  scaling: minmax
