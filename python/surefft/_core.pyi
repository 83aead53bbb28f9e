from typing import Final, TypeAlias

_Numbers: TypeAlias = tuple[int, ...]
_Side: TypeAlias = tuple[_Numbers, _Numbers, int]
_Buffer: TypeAlias = tuple[int, int, int, bool]

MAX_RANK: Final[int]
COMPLEX: Final[int]
REAL: Final[int]
DCT1: Final[int]
DCT2: Final[int]
DCT3: Final[int]
DCT4: Final[int]
DST1: Final[int]
DST2: Final[int]
DST3: Final[int]
DST4: Final[int]
R2HC: Final[int]
HC2R: Final[int]
DHT: Final[int]
F32: Final[int]
F64: Final[int]
F16: Final[int]
BF16: Final[int]
NORM_BACKWARD: Final[int]
NORM_ORTHO: Final[int]
NORM_FORWARD: Final[int]
NO_WINDOW: Final[int]
HANN: Final[int]
HAMMING: Final[int]
BLACKMAN: Final[int]
CUSTOM_WINDOW: Final[int]
NO_CONVOLUTION: Final[int]
CIRCULAR: Final[int]
FULL: Final[int]
SAME: Final[int]
VALID: Final[int]
CAUSAL: Final[int]
IN_PLACE: Final[int]
FORWARD_ONLY: Final[int]
INVERSE_ONLY: Final[int]
OVERWRITE_INPUT: Final[int]
SIGNAL_STRIDED: Final[int]
CALLER_SCRATCH: Final[int]
DRY_RUN: Final[int]
MEASURE: Final[int]
CENTERED: Final[int]
POWER: Final[int]
MAGNITUDE: Final[int]
ORTHOGONALIZE: Final[int]
NO_ORTHOGONALIZE: Final[int]
CORRELATE: Final[int]
SPECTRUM_GIVEN: Final[int]
GATE_BEFORE: Final[int]
GATE_AFTER: Final[int]
FILTER_GIVEN: Final[int]
COMPILE_AS_NEEDED: Final[int]
COMPILE_IN_BACKGROUND: Final[int]
COMPILE_NEVER: Final[int]
ADJOINT: Final[int]
CENTERED_SIGNAL: Final[int]
SIGNAL: Final[int]
SPECTRUM: Final[int]
RESULT: Final[int]
UPPER: Final[int]
UPPER_DIAG: Final[int]
LOWER: Final[int]
LOWER_DIAG: Final[int]
PAD_REFLECT: Final[int]
PAD_ZEROS: Final[int]
PAD_EDGE: Final[int]
PAD_WRAP: Final[int]
PAD_ODD: Final[int]
PAD_NONE: Final[int]
PAIRS_LAGS: Final[int]
PAIRS_PEAK: Final[int]
PAIRS_SPECTRA: Final[int]
PAIRS_COHERENCE: Final[int]
PAIRS_TRIANGLE: Final[int]
PAIRS_RECTANGLE: Final[int]
PAIRS_LIST: Final[int]
PAIRS_CIRCULAR: Final[int]
PAIRS_CONJUGATE_FIRST: Final[int]
PAIRS_REMOVE_MEAN: Final[int]
PAIRS_WHITEN: Final[int]
PAIRS_NORMALISE: Final[int]
PAIRS_MASKED: Final[int]
PAIRS_LIMIT_LAG: Final[int]
PAIRS_DETREND: Final[int]
PAIRS_ONE_BIT: Final[int]
PAIRS_ABSOLUTE_PEAK: Final[int]
PAIRS_MASK_NAN: Final[int]
PAIRS_COUNTED: Final[int]
FORWARD: Final[int]
INVERSE: Final[int]
TRANSFORM_FILTER: Final[int]
CONVOLVE: Final[int]

def version() -> str: ...
def view(exporter: object, /) -> tuple[int, str, int, _Numbers, _Numbers, bool]: ...
def view_by_table(
    table: object, array: object, /
) -> tuple[int, str, int, _Numbers, _Numbers, bool]: ...
def address(exporter: object, /) -> int: ...
def plan_create(
    problem: tuple[object, ...], more_flags: int, weights: bytes, /, *callbacks: object
) -> tuple[object, int, int, str, _Numbers]: ...
def token(problem: tuple[object, ...], more_flags: int, weights: bytes, /) -> str: ...
def plan_sides(plan: object, /) -> tuple[_Side, ...]: ...
def plan_text(plan: object, /) -> str: ...
def plan_held_bytes(plan: object, /) -> int: ...
def plan_is_lost(plan: object, /) -> bool: ...
def plan_run(
    plan: object,
    operation: int,
    on_gpu: bool,
    to: int,
    source: int,
    spectrum: int,
    before: int,
    after: int,
    scratch: int,
    stream: int,
    wait: bool,
    /,
    *callback_data: object,
) -> None: ...
def xla_handler(on_gpu: bool, /) -> object: ...
def xla_plans(limit: int, clears: bool, /) -> tuple[int, int]: ...
def capture_id(stream: int, /) -> int | None: ...
def graph_hold(stream: int, held: object, /) -> None: ...
def pairs_create(*fields: object) -> tuple[object, int, int, int, int, str]: ...
def pairs_held_bytes(plan: object, /) -> int: ...
def pairs_run(
    plan: object,
    buffers: tuple[_Buffer, ...],  # signals, others, mask, scratch, result and counts
    first: int,
    count: int,
    reuse: bool,
    stream: int,
    wait: bool,
    /,
) -> None: ...
def pairs_from_indices(order: int, n: int, count: int, i: int, j: int, k: int, /) -> int: ...
def indices_from_pairs(order: int, n: int, count: int, i: int, j: int, k: int, /) -> int: ...
