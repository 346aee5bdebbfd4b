"""Loads the bundled, model-written sample on datasets 3.6, with the options of `hf_cpkd.load_corpus`."""

import hf_cpkd.corpora.builder


class Sample(hf_cpkd.corpora.builder.CorpusBuilder):
    CORPUS = "sample"
