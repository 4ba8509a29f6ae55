# The species seen on a route, from its climate and place.
defaults: [shared/cut@_here_, _self_]
name: bbs_birds
standing: other
domain: Ecology
source: github.com/Doi90/JSDM_Prediction
credit: USGS Breeding Bird Survey and its volunteers; Harris, 2015
url: https://raw.githubusercontent.com/Doi90/JSDM_Prediction/79d675a69ca410e25807e90d28cd53949f6a36db/data/bird
files:
  - file: bbs_birds/Birds_Compiled.csv
    sha256: ecbc715fd144c9072495c027557aa0afe6cf772b92ad9cf30c63f4420bbd0158
prepared_by: bbs_birds
labels: -90
settings:
  scaling: minmax
