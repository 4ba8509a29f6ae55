# Word counts of questions on Stack Exchange, with their tags.
defaults: [shared/cut@_here_, _self_]
name: chemistry
standing: other
domain: Text
source: github.com/SaltedPerson/MLMF
credit: Charte, Rivera, del Jesus and Herrera, EUROCON 2015; tags by the users of Stack Exchange
url: https://raw.githubusercontent.com/SaltedPerson/MLMF/17de6c6bd9b9f37d1b3802b8916298b5f7dc7f01/data
files:
  - file: chemistry/Stackex_chemistry.mat
    sha256: 5a71d0cc4d7dfe9dcea869d8492d58a7a08be9ef2db13e31bcbf27e0eb45f749
settings:
  scaling: minmax
