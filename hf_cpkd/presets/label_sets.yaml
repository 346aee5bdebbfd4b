pdtb-top:
  - Comparison
  - Contingency
  - Expansion
  - Temporal
pdtb2-11:
  - Comparison.Concession
  - Comparison.Contrast
  - Contingency.Cause
  - Contingency.Pragmatic cause
  - Expansion.Alternative
  - Expansion.Conjunction
  - Expansion.Instantiation
  - Expansion.List
  - Expansion.Restatement
  - Temporal.Asynchronous
  - Temporal.Synchrony
pdtb3-14:
  - Comparison.Concession
  - Comparison.Contrast
  - Contingency.Cause
  - Contingency.Cause+Belief
  - Contingency.Condition
  - Contingency.Purpose
  - Expansion.Conjunction
  - Expansion.Equivalence
  - Expansion.Instantiation
  - Expansion.Level-of-detail
  - Expansion.Manner
  - Expansion.Substitution
  - Temporal.Asynchronous
  - Temporal.Synchronous
pdtb3-17:
  - Comparison.Concession
  - Comparison.Contrast
  - Comparison.Similarity
  - Contingency.Cause
  - Contingency.Cause+Belief
  - Contingency.Cause+SpeechAct
  - Contingency.Condition
  - Contingency.Purpose
  - Expansion.Conjunction
  - Expansion.Disjunction
  - Expansion.Equivalence
  - Expansion.Instantiation
  - Expansion.Level-of-detail
  - Expansion.Manner
  - Expansion.Substitution
  - Temporal.Asynchronous
  - Temporal.Synchronous
conll16-14:
  - Comparison.Concession
  - Comparison.Contrast
  - Contingency.Cause.Reason
  - Contingency.Cause.Result
  - Contingency.Condition
  - Expansion.Alternative
  - Expansion.Alternative.Chosen alternative
  - Expansion.Conjunction
  - Expansion.Exception
  - Expansion.Instantiation
  - Expansion.Restatement
  - Temporal.Asynchronous.Precedence
  - Temporal.Asynchronous.Succession
  - Temporal.Synchrony
conll16-15:
  - Comparison.Concession
  - Comparison.Contrast
  - Contingency.Cause.Reason
  - Contingency.Cause.Result
  - Contingency.Condition
  - Expansion.Alternative
  - Expansion.Alternative.Chosen alternative
  - Expansion.Conjunction
  - Expansion.Exception
  - Expansion.Instantiation
  - Expansion.Restatement
  - Temporal.Asynchronous.Precedence
  - Temporal.Asynchronous.Succession
  - Temporal.Synchrony
  - EntRel
comparison-vs-all: [Comparison, All but Comparison]
contingency-vs-all: [Contingency, All but Contingency]
expansion-vs-all: [Expansion, All but Expansion]
temporal-vs-all: [Temporal, All but Temporal]
