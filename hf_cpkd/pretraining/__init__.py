"""More pre-training on mined explicit pairs: DT and ECP of Kishimoto et al. (2020)."""
