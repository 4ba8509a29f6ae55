defaults: [shared/normalised@_here_, _self_]
name: image
standing: paper
domain: Image
source: github.com/mrapp-ke/MLRL-Boomer
credit: Zhang and Zhou, Pattern Recognition 2007
url: https://raw.githubusercontent.com/mrapp-ke/MLRL-Boomer/8c87eb359cce2378c0b39140a0d826c53fa521f3/data
files:
  - file: image/image-train.arff
    sha256: 26bdac46f5eda9aa44adf8496787242a5a9d3cd2c5fa284d36b9d5221e0b92b6
  - file: image/image-test.arff
    sha256: 7ae850e486b4490b2fa55a06c0b67f2b5bf5406fbf9f2b80fc78acffa2066a26
  - file: image/image.xml
    sha256: d1feb933924093f582052b20a1c1417ebcca5ca6267c5973fdc32a2f49014afc
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
