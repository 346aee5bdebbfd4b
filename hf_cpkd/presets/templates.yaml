# Wu et al. (2023), Tables 5 and 6
cpkd: "{arg1} <mask> {arg2}"
connprompt2: "{arg1}</s> <mask> {arg2}"
connprompt3: "<mask> {arg1}</s> {arg2}"
pcp: "Arg1: {arg1}. Arg2: {arg2}. The conjunction between Arg1 and Arg2 is <mask>."
