# For each name of shipped results: how its data shaped this project's own methods.
applied: >-
  These data sets shaped nothing: every design and default was frozen before they were run. Our methods
  were designed on core and holdout, which have other sites of Stack Exchange than chemistry and cooking,
  and other species' proteins than human_go.
holdout: >-
  The ensemble's design and five rivals' defaults were chosen on these data sets, among others, which
  favours them. LOOStack's design was not, though prototypes with fixed settings had run on chess, yelp,
  plant_go, virus_go, bbc, myocardial and frogs. plant_go has the proteins of core's plant.
core: >-
  These are the data sets that we develop on, which favours our methods. LOOStack was designed on
  flags, emotions, cal500, medical, enron, llog, image, scene and yeast, and its forest was tried on
  flags, birds, water_quality, plant and gpositive. The ensemble and five rivals' defaults were chosen
  on all of these sets.
large: >-
  LOOStack was designed on arts, business and other versions of slashdot and corel5k, which favours
  our methods there. Our methods' shortcuts for many labels were set by their time on bibtex.
sence_paper: >-
  They were designed on these data sets, which favours them.
