"""What training has to know of the machine: its fastest precision, and how to give memory back."""

import ctypes
import sys

import torch


def fastest_precision(use_cpu: bool) -> str:
    """`bf16`, `fp16` or `fp32`."""
    if use_cpu:
        # Without these instructions torch emulates bf16, silently and several times slower than fp32.
        capabilities = torch.cpu.get_capabilities()
        return "bf16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "fp32"
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "fp32"


def release_freed_memory() -> None:
    """glibc keeps what is freed, and batches of ever new shapes fragment that until it is gigabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
