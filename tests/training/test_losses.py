from math import log, sqrt

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_cpkd.training.losses import NO_TARGET, cpkd_loss, cross_entropy, distillation_loss

# The student gives (1/4, 3/4) and (1/2, 1/2), the teacher (4/5, 1/5) and (1/2, 1/2).
STUDENT = torch.tensor([[1.0, 3.0], [1.0, 1.0]]).log()
TEACHER = torch.tensor([[4.0, 1.0], [7.0, 7.0]]).log()
GOLD = torch.tensor([1, 0])


def test_equation_7():
    assert cross_entropy(STUDENT, GOLD).item() == pytest.approx(-(log(3 / 4) + log(1 / 2)) / 2)


def test_label_smoothing():
    expected = -(0.95 * log(3 / 4) + 0.05 * log(1 / 4))
    assert cross_entropy(STUDENT[:1], GOLD[:1], 0.1).item() == pytest.approx(expected)


def test_rows_without_a_target_add_nothing():
    assert cross_entropy(STUDENT, torch.tensor([1, NO_TARGET])).item() == pytest.approx(-log(3 / 4) / 2)
    assert cross_entropy(STUDENT, torch.tensor([NO_TARGET, NO_TARGET])).item() == 0


def test_equation_8_in_both_directions():
    assert distillation_loss(STUDENT, TEACHER).item() == pytest.approx(
        (0.8 * log(0.8 / 0.25) + 0.2 * log(0.2 / 0.75)) / 2
    )
    reverse = distillation_loss(STUDENT, TEACHER, direction="student_teacher")
    assert reverse.item() == pytest.approx((0.25 * log(0.25 / 0.8) + 0.75 * log(0.75 / 0.2)) / 2)


def test_equation_6_at_temperature_2():
    student = 1 / (1 + sqrt(3))  # Halving the logits takes the square root of the odds; the teacher's become 2 to 1.
    kl = (2 / 3 * log(2 / 3 / student) + 1 / 3 * log(1 / 3 / (1 - student))) / 2
    loss = cpkd_loss(cross_entropy(STUDENT, GOLD), distillation_loss(STUDENT, TEACHER, 2.0), 0.4, 2.0)
    assert loss.item() == pytest.approx(0.4 * -(log(3 / 4) + log(1 / 2)) / 2 + 0.6 * 4 * kl)


def test_no_gradient_reaches_the_teacher():
    student, teacher = STUDENT.clone().requires_grad_(), TEACHER.clone().requires_grad_()
    distillation_loss(student, teacher).backward()
    assert teacher.grad is None
    assert student.grad.abs().sum() > 0


@given(st.integers(0, 1000), st.floats(0.1, 10), st.floats(-50, 50))
def test_divergence_is_positive_and_zero_only_for_the_same_distribution(seed, temperature, shift):
    student, teacher = torch.randn(2, 4, 6, generator=torch.Generator().manual_seed(seed), dtype=torch.float64) * 20
    assert distillation_loss(student, teacher, temperature) > 0
    assert distillation_loss(student, student + shift, temperature).item() == pytest.approx(0, abs=1e-9)
