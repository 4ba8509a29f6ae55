# What photographs from Flickr show.
defaults: [shared/cut@_here_, _self_]
name: mirflickr
standing: other
domain: Image
source: github.com/zhenzhenSun-FZU/PMFS-FLC
credit: Huiskes and Lew, 2008
url: https://raw.githubusercontent.com/zhenzhenSun-FZU/PMFS-FLC/7d6af5f38803070ec7ef2da64d82a6adfd75ac24/data
files:
  - file: mirflickr/mirflickr.mat
    sha256: 85fe1ab7d65994fca93d03b12b4375478977e9325bc56857cc8850db88cbde66
settings:
  scaling: minmax
