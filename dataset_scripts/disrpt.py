"""Loads DISRPT `.rels` files on datasets 3.6, with the options of `hf_cpkd.load_corpus`."""

import hf_cpkd.corpora.builder


class Disrpt(hf_cpkd.corpora.builder.CorpusBuilder):
    CORPUS = "disrpt"
