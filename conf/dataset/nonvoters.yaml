# The obstacles that people have met when they tried to vote.
defaults: [shared/cut@_here_, _self_]
name: nonvoters
standing: other
domain: Survey
source: github.com/fivethirtyeight/data
credit: FiveThirtyEight and Ipsos, 2020
url: https://raw.githubusercontent.com/fivethirtyeight/data/fcf572c4fba05a42f1f34f415bd5e6dc389efd68/non-voters
files:
  - file: nonvoters/nonvoters_data.csv
    sha256: c3a8e5b5a2a82e137f60a63c073326f642a7794c91d8e56fc63195efcf0098f8
prepared_by: nonvoters
labels: -10
settings:
  scaling: minmax
