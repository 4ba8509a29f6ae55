# Word counts of questions on Stack Exchange, with their tags.
name: chess
standing: other
domain: Text
source: github.com/SaltedPerson/MLMF
credit: Charte, Rivera, del Jesus and Herrera, EUROCON 2015; tags by the users of Stack Exchange
url: https://raw.githubusercontent.com/SaltedPerson/MLMF/17de6c6bd9b9f37d1b3802b8916298b5f7dc7f01/data
files:
  - file: chess/Stackex_chess.mat
    sha256: 9b3095c70298a8a04ddf13726bbe5edb84f94b98b032b25e096e7e3584ee633a
min_positives: 20
settings:
  scaling: minmax
