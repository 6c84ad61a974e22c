"""The algorithms of Falahatgar et al. (2018), and of their two papers of 2017 that it builds on."""
