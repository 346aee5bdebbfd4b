# Wu et al. (2023), section 5.2: explicit relations, with the connective in the input.
extends: cpkd-pdtb2-top
types: [Explicit]
template: edrr
sense_head: true
