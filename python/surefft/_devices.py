"""The C library's name for a device, however the caller spells it."""

import sys
from typing import Any, TypeAlias

from . import _core

# A name such as "cuda:0", the `device` of any library's array, or a list of those.
Device: TypeAlias = Any

HOST = -1


def device_name(device: Device) -> str:
    if isinstance(device, str):
        return device
    if device is None:
        return "cpu"
    if isinstance(device, list | tuple):
        return ",".join(map(device_name, device))
    if (torch := sys.modules.get("torch")) and isinstance(device, torch.device):
        if device.type == "cuda" and device.index is None and torch.cuda.is_initialized():
            return f"cuda:{torch.cuda.current_device()}"
        return "cpu" if device.type == "cpu" else str(device)
    if (cupy := sys.modules.get("cupy")) and isinstance(device, cupy.cuda.Device):
        return f"cuda:{device.id}"
    if (jax := sys.modules.get("jax")) and isinstance(device, jax.Device):
        return f"cuda:{device.local_hardware_id}" if device.platform == "gpu" else device.platform
    raise TypeError(
        f'device must be a name such as "cpu" or "cuda:0", or an array\'s device; it is {device!r}'
    )


def scratch_flag(gpu: int) -> int:
    """A run on a GPU's arrays takes its scratch from their library's pool, not from the plan."""
    return 0 if gpu == HOST else _core.CALLER_SCRATCH


def device_for(gpu: int, device: Device) -> str:
    """An array on a GPU is transformed there; one on the host, where `device` says."""
    name = device_name(device)
    if gpu == HOST:
        return name
    own = f"cuda:{gpu}"
    if device is not None and name not in ("auto", "cuda", own):
        raise ValueError(f"the array is on {own}, but device is {name!r}; move the array")
    return own
