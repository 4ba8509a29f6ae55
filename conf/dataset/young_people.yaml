# Ten fears, each rated 4 or 5 out of 5, from tastes, habits and views.
defaults: [shared/cut@_here_, _self_]
name: young_people
standing: other
domain: Survey
source: github.com/sunitdev/young-people-survey
credit: Sabo, Young People Survey, 2013
url: https://raw.githubusercontent.com/sunitdev/young-people-survey/b5a07e6b393ac5bbdbfe2dba7b1066fe64d677d1/dataset
files:
  - file: young_people/responses.csv
    sha256: e6b2297a06292c439f58d33ea11e35d154dbe4ebdad0e2bff032ddf07d14af01
prepared_by: young_people
labels: -10
settings:
  scaling: minmax
