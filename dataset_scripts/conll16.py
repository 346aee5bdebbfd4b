"""Loads CoNLL-2016 on datasets 3.6, with the options of `hf_cpkd.load_corpus`."""

import hf_cpkd.corpora.builder


class Conll16(hf_cpkd.corpora.builder.CorpusBuilder):
    CORPUS = "conll16"
