from typing import TypeAlias

_Numbers: TypeAlias = tuple[int, ...]
_Side: TypeAlias = tuple[_Numbers, _Numbers, int]
_Buffer: TypeAlias = tuple[int, int, int, bool]

def version() -> str: ...
def view(exporter: object, /) -> tuple[int, str, int, _Numbers, _Numbers, bool]: ...
def address(exporter: object, /) -> int: ...
def plan_create(
    *problem: object,
) -> tuple[object, int, int, str, str, _Numbers, tuple[_Side, ...]]: ...
def plan_run(
    plan: object,
    operation: int,
    on_gpu: bool,
    source: int,
    to: int,
    spectrum: int,
    scratch: int,
    stream: int,
    wait: bool,
    /,
) -> None: ...
def pairs_create(
    output: int,
    double: bool,
    set: int,
    order: int,
    flags: int,
    shape: _Numbers,
    others: int,
    strides: _Numbers,
    other_strides: _Numbers,
    max_lag: int,
    length: int,
    taper: tuple[int, int],
    pairs: tuple[int, int],
    device: str,
    threads: int,
) -> tuple[object, int, int, int]: ...
def pairs_run(
    plan: object,
    signals: _Buffer,
    others: _Buffer,
    mask: _Buffer,
    scratch: _Buffer,
    result: _Buffer,
    first: int,
    count: int,
    reuse: bool,
    stream: int,
    wait: bool,
    /,
) -> None: ...
def pairs_from_indices(order: int, n: int, count: int, i: int, j: int, k: int, /) -> int: ...
def indices_from_pairs(order: int, n: int, count: int, i: int, j: int, k: int, /) -> int: ...
