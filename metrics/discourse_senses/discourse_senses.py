"""`hf_cpkd.SenseMetric`, for `evaluate.load("metrics/discourse_senses")`."""

import hf_cpkd


class DiscourseSenses(hf_cpkd.SenseMetric):
    pass
