# A fixed sample of the 10,806 reviews.
defaults: [shared/normalised@_here_, _self_]
name: yelp
standing: other
domain: Text
source: github.com/hxtruong6/pre-order-for-mlc
credit: Sajnani et al., UC Irvine 2013
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/8ec62161d7249407815c85c98a43f48a8c3b2644/data
files:
  - file: yelp/Yelp.arff
    sha256: 71590d3cb6a851526d6c1a741fdc15f3576b65ec4d4f4c66c6111e7f6a739d3d
sample: 6000
