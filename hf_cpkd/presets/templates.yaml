# Wu et al. (2023), Tables 5 and 6
cpkd: "{arg1} <mask> {arg2}"
connprompt2: "{arg1}</s> <mask> {arg2}"
connprompt3: "<mask> {arg1}</s> {arg2}"
pcp: "Arg1: {arg1}. Arg2: {arg2}. The conjunction between Arg1 and Arg2 is <mask>."
# Wu et al. (2023), section 5.2
edrr: "<start> {connective} <end> {arg1} <mask> {arg2}"
# Kishimoto et al. (2020), for the classifier
pair: "{arg1}</s>{arg2}"
