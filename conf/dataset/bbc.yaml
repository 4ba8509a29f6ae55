# The BBC's part of the news collection 3sources, with 1,000 word weights.
defaults: [shared/normalised@_here_, _self_]
name: bbc
standing: other
domain: Text
source: github.com/2863818256/LDFS
credit: Greene and Cunningham, ECML PKDD 2009
url: https://raw.githubusercontent.com/2863818256/LDFS/2eab45a9c6170a160fa037b4285fc23667c970f3/data
files:
  - file: bbc/3sources_bbc1000.csv
    sha256: d69a8bcd505f27a6778fdd635f5ed9ecf7c02f8acb3a5624bf99659c8afc8f94
header: false
labels: -6
