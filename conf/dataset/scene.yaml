defaults: [shared/normalised@_here_, _self_]
name: scene
standing: paper
domain: Image
source: github.com/tsoumakas/mulan
credit: Boutell, Luo, Shen and Brown, Pattern Recognition 2004
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/scene
files:
  - file: scene/scene-train.arff
    sha256: b53ba93bdf412de922e3960389bcee24744fa3e872ce610511fc1d750888b64d
  - file: scene/scene-test.arff
    sha256: ea38d20296b3ff7e220f477a3b802a9bcb2d768881fe6ee163efbc97ea527a42
  - file: scene/scene.xml
    sha256: 55d8b247b949ad5c52e5a73d8c6775ec6e5469ce9682465b45b333b68ee4bcc5
given_split: false
settings:
  cv.copies: apart # its folds follow the literature
