# What a model card says of each corpus.
sample:
  title: the hf_cpkd sample
  language: en
  terms: The sample is model-written and model-labelled, and is under the Apache-2.0 licence.
  scores: Scores on the sample show that the machinery works and measure nothing.
gdtb:
  title: GDTB
  language: en
  terms: >-
    GDTB is the work of Liu, Aoyama, Scivetti, Zhu, Behzad, Levine, Lin, Tiwari and Zeldes (EMNLP 2024), built on the
    GUM corpus (Zeldes, 2017) and its annotators, who are listed at https://gucorpling.org/gum/. The annotations are
    CC BY 4.0. The licence of the text differs by genre: some genres are for non-commercial use only and some state no
    licence, so check GUM's terms before you share or sell these weights.
  scores: &gdtb-scores >-
    GDTB's training labels were converted automatically from RST annotation, and most of its implicit connectives were
    chosen by a model. The corpus authors corrected the test set.
# The data of the bundled model.
gdtb-open:
  title: GDTB's open genres
  language: en
  terms: >-
    **This adapter is licensed under [CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/)**, apart from the
    code of `hf_cpkd`. Its base model and its tokenizer are RoBERTa's (Liu et al., 2019; MIT licence, copyright Facebook,
    Inc. and its affiliates). GDTB is the work of Liu, Aoyama, Scivetti, Zhu, Behzad, Levine, Lin, Tiwari and Zeldes
    (EMNLP 2024), built on the GUM corpus (Zeldes, 2017) and its annotators, who are listed with the sources of its texts
    at https://gucorpling.org/gum/. The annotations are CC BY 4.0. The model learnt only from the genres academic, court,
    interview and news (CC BY), and bio and voyage (CC BY-SA; Wikipedia and Wikivoyage). The validation split, of all
    genres, served to choose and to calibrate it.
  raw_text: >-
    Its explicit pairs come from the same training documents and from raw text: the US State of the Union addresses
    since 1934 (public domain), George Eliot's *Middlemarch* in the Standard Ebooks edition (public domain), *Psychology*
    by OpenStax College (2014; CC BY 3.0), and the advanced level of OneStopEnglish (Vajjala and Lučić, 2018;
    CC BY-SA 4.0).
  limit: Rows within a sentence raise its scores. Between sentences, as in running text, it is right less often.
  scores: *gdtb-scores
pdtb2:
  title: PDTB 2.0
  language: en
  ldc: true
  terms: The Penn Discourse Treebank 2.0 is by Prasad et al. (2008).
pdtb3:
  title: a corpus in the PDTB 3.0 format
  ldc: true
  terms: The Penn Discourse Treebank 3.0 is by Webber et al. (2019). Another corpus in its format has its own terms.
conll16:
  title: CoNLL-2016
  language: en
  ldc: true
  terms: The CoNLL-2016 shared task data is by Xue et al. (2016).
disrpt:
  title: a DISRPT corpus
  terms: Each corpus of the DISRPT shared tasks has its own licence, which this card does not record.
table:
  title: the author's own data
  terms: The author supplied the data, and this card does not record its licence.
unknown:
  title: unrecorded data
  terms: The model was saved without being trained anew, so this card does not record its data or their licence.
