"""`hf_cpkd.Conll16Metric`, for `evaluate.load("metrics/conll16_senses")`."""

import hf_cpkd


class Conll16Senses(hf_cpkd.Conll16Metric):
    pass
