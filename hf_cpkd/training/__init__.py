"""Training: the loss, the trainer, and the stages of a run."""
