"""Notice when a NumPy integer needs more than the 32 bits that it has here.

Every operation on arrays and every conversion ends in one of NumPy's inner loops. This finds those
loops for ``host/overflow.mjs`` to watch, and sees to what goes round them: single numbers and
``einsum``.
"""

import ctypes
import functools
from typing import Any

import numpy as np

from lib.grading.execution.portable.guest import noticed

_OPERATIONS = ("add", "subtract", "multiply", "square", "power", "left_shift", "lcm", "matmul")
_DEFAULT_TYPES, _WIDER_TYPES = "il", "fdqQ"
_LARGEST = 2**31 - 1
# Places in the C structures of the pinned NumPy and Python, counted in pointers.
_UFUNC_LOOPS, _API_TYPE_FUNCTIONS, _TYPE_DOT = 6, 365, 27
_CAST_METHOD, _METHOD_LOOPS = 3, (12, 13)
_TYPE_OPERATORS, _POWER, _LEFT_SHIFT = 12, 5, 11
_core: Any = np._core  # type: ignore[attr-defined]


def loops() -> list[tuple[str, int]]:
    """Return each operation or source type, and the slot of its loop in the table of functions."""
    capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)
    api = capsule_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(
        _core._multiarray_umath._ARRAY_API, None
    )
    functions_of = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object)(
        _pointer(api, _API_TYPE_FUNCTIONS)
    )
    names = {}
    for code in _DEFAULT_TYPES:
        names[_pointer(functions_of(np.dtype(code)), _TYPE_DOT)] = "dot"
        for name in _OPERATIONS:
            ufunc = getattr(np, name)
            index = ufunc.types.index(f"{code * ufunc.nin}->{code}")
            names[_pointer(_pointer(id(ufunc), _UFUNC_LOOPS), index)] = name
        for wider in map(np.dtype, _WIDER_TYPES):
            cast = _core._multiarray_umath._get_castingimpl(type(wider), type(np.dtype(code)))
            for index in _METHOD_LOOPS:
                names[_pointer(_pointer(id(cast), _CAST_METHOD), index)] = wider.name
    return [(name, slot) for slot, name in names.items()]


def _field(address: int, index: int) -> ctypes.c_size_t:
    return ctypes.c_size_t.from_address(address + 4 * index)


def _pointer(address: int, index: int) -> int:
    return _field(address, index).value


def install() -> None:
    """Watch what does not go through those loops."""
    _always_report_overflow()
    # On single numbers these two operators report nothing, so they get the ones that use the loops.
    generic = _pointer(id(np.generic), _TYPE_OPERATORS)
    for code in _DEFAULT_TYPES:
        own = _pointer(id(np.dtype(code).type), _TYPE_OPERATORS)
        for operator in (_POWER, _LEFT_SHIFT):
            _field(own, operator).value = _pointer(generic, operator)
    _watch_einsum()


def _always_report_overflow() -> None:
    """Overrule ``errstate`` and ``seterr``. WebAssembly reports the overflow only of integers."""
    make_settings = _core._ufunc_config._make_extobj
    report = {"over": "call", "call": lambda *_: noticed.add("integer")}
    _core._ufunc_config._make_extobj = lambda **settings: make_settings(**settings | report)
    np.seterr()


def _watch_einsum() -> None:
    einsum = np.einsum

    @functools.wraps(einsum)
    def watched(*operands: Any, **options: Any) -> Any:
        result = einsum(*operands, **options)
        is_narrow = getattr(result, "dtype", None) == np.int32
        if is_narrow and (abs(einsum(*operands, dtype=float)) > _LARGEST).any():
            noticed.add("integer")
        return result

    np.einsum = watched
