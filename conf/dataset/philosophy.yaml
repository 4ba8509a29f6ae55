# Word counts of questions on Stack Exchange, with their tags.
name: philosophy
standing: other
domain: Text
source: github.com/SaltedPerson/MLMF
credit: Charte, Rivera, del Jesus and Herrera, EUROCON 2015; tags by the users of Stack Exchange
url: https://raw.githubusercontent.com/SaltedPerson/MLMF/17de6c6bd9b9f37d1b3802b8916298b5f7dc7f01/data
files:
  - file: philosophy/Stackex_philosophy.mat
    sha256: 2692e3d53960cae15cb76a571061ef302acd913255c1b2f90827b637cb95e9cc
min_positives: 20
settings:
  scaling: minmax
