import pytest
import torch

from hf_cpkd import DistillationArguments


@pytest.mark.parametrize(
    ("capabilities", "flags", "precision"),
    [
        ({"avx512_bf16": True}, {}, "bf16"),
        ({"amx_bf16": True}, {}, "bf16"),
        ({"avx512_f": True, "avx512_bf16": False}, {}, "no"),
        ({"avx512_bf16": True}, {"bf16": False}, "no"),
        ({"avx512_bf16": True}, {"fp16": True}, "fp16"),
        ({}, {"bf16": True}, "bf16"),
    ],
)
def test_precision_follows_the_hardware_and_flags_win(monkeypatch, capabilities, flags, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert DistillationArguments(use_cpu=True, **flags).mixed_precision == precision


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, ("epoch", "epoch", True)),
        ({"eval_strategy": "steps", "eval_steps": 7}, ("steps", "steps", True)),
        ({"save_steps": 7}, ("steps", "steps", True)),
        ({"save_strategy": "no"}, ("epoch", "no", False)),
        ({"eval_strategy": "no"}, ("no", "epoch", False)),
    ],
)
def test_saving_and_validation_follow_each_other(flags, expected):
    args = DistillationArguments(**flags)
    assert (args.eval_strategy, args.save_strategy, args.load_best_model_at_end) == expected
    assert args.eval_strategy != "steps" or args.eval_steps == args.save_steps == 7


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("alpha", 1.5),
        ("alpha", float("nan")),
        ("temperature", 0),
        ("hint_ratio", 10),
        ("kl_direction", "both"),
        ("hub_strategy", "every_save"),
    ],
)
def test_bad_values_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        DistillationArguments(**{name: value})
