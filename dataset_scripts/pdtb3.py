"""Loads PDTB 3.0 on datasets 3.6, with the options of `hf_cpkd.load_corpus`."""

import hf_cpkd.corpora.builder


class Pdtb3(hf_cpkd.corpora.builder.CorpusBuilder):
    CORPUS = "pdtb3"
