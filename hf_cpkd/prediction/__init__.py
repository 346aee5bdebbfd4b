"""`hf-cpkd predict`: from files of pairs or documents to relations, features or a page."""
