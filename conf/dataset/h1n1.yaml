# What people did to avoid the flu of 2009, from a telephone survey.
defaults: [shared/cut@_here_, _self_]
name: h1n1
standing: other
domain: Health
source: github.com/gauravbora1221/Python
credit: US CDC, National 2009 H1N1 Flu Survey
url: https://raw.githubusercontent.com/gauravbora1221/Python/e91d2e91b58dd11841d41d5b3acbc7c730c9b25c
files:
  - file: h1n1/h1n1_vaccine_prediction.csv
    sha256: 31610ea115de876c7fa9821da81973e55595ded82ab2687badc7025e09f2746a
prepared_by: h1n1
labels: [
  antiviral_medication, contact_avoidance, bought_face_mask, wash_hands_frequently,
  avoid_large_gatherings, reduced_outside_home_cont, avoid_touch_face,
]
settings:
  scaling: minmax
