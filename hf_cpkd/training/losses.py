"""The CP-KD loss (Wu et al., 2023, equations 6 to 8)."""

import torch
from torch.nn import functional

NO_TARGET = -100
KL_DIRECTIONS = ("teacher_student", "student_teacher")


def cross_entropy(logits: torch.Tensor, targets: torch.Tensor, label_smoothing: float = 0.0) -> torch.Tensor:
    """Equation 7, averaged over all rows. One without a target adds nothing, wherever the batch is cut."""
    return functional.cross_entropy(logits, targets, reduction="none", label_smoothing=label_smoothing).mean()


def any_answer_loss(logits: torch.Tensor, credited: torch.Tensor, label_smoothing: float = 0.0) -> torch.Tensor:
    """Cross-entropy on the summed probability of each row's `credited` answers. With one, it is `cross_entropy`."""
    log_probabilities, has_target = logits.log_softmax(-1), credited.any(-1)
    right = log_probabilities.masked_fill(~credited & has_target[:, None], -torch.inf).logsumexp(-1)
    return -(((1 - label_smoothing) * right + label_smoothing * log_probabilities.mean(-1)) * has_target).mean()


def distillation_loss(
    student_logits: torch.Tensor,
    teacher_logits: torch.Tensor,
    temperature: float = 1.0,
    direction: str = "teacher_student",
) -> torch.Tensor:
    """Equation 8, averaged over rows: KL(teacher || student), or the reverse that the authors' code computes."""
    student = functional.log_softmax(student_logits / temperature, dim=-1)
    teacher = functional.log_softmax(teacher_logits.detach() / temperature, dim=-1)
    first, second = (teacher, student) if direction == "teacher_student" else (student, teacher)
    return (first.exp() * (first - second)).sum(-1).mean()


def cpkd_loss(ce_loss: torch.Tensor, kd_loss: torch.Tensor, alpha: float, temperature: float) -> torch.Tensor:
    """Equation 6. Softening shrinks the gradient of the KL term by the temperature squared, which this gives back."""
    return alpha * ce_loss + (1 - alpha) * temperature**2 * kd_loss
