"""Fourier transforms of any size on NVIDIA GPUs and on CPUs, with scipy.fft's interface."""

from . import _core, _operator, scipy_backend
from ._cache import CacheInfo, cache_clear, cache_info, set_cache_limit
from ._callbacks import Callback
from ._chirp import czt, zoom_fft
from ._convolve import convolve, correlate
from ._cosines import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from ._frequencies import fftfreq, fftshift, ifftshift, next_fast_len, rfftfreq
from ._functions import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._index import index_from_pair, pair_from_index
from ._kept_convolution import Convolution
from ._pairs import correlate_pairs
from ._plan import Plan
from ._spectrogram import spectrogram
from ._stft import istft, stft

__version__ = _core.version()
_operator.register_with_imported_frameworks()

__all__ = [
    "CacheInfo",
    "Callback",
    "Convolution",
    "Plan",
    "cache_clear",
    "cache_info",
    "convolve",
    "correlate",
    "correlate_pairs",
    "czt",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "index_from_pair",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "next_fast_len",
    "pair_from_index",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "scipy_backend",
    "set_cache_limit",
    "spectrogram",
    "stft",
    "zoom_fft",
]
