# The best student of search.yaml, at three seeds and on every split. It needs --text_dir.
systems:
  Chosen recipe: {recipe: larger-teacher}
seeds: [1, 2, 3]
