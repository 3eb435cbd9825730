"""NumPy's functions for one number, written without branches or calls so that loops over them vectorise.

Each keeps the width of its argument, float32 or float64. What is not defined here comes from NumPy.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from srcore.kernels.compiler import inlined, intrinsic


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(np, name)


@intrinsic
def by_width(typing: Any, x: Any, single: Any, double: Any) -> Any:
    """`single` as a float32 if `x` is one, else `double` as a float64."""
    from numba import types

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[1 if x.bitwidth == 32 else 2], types.float64, x)

    return x(x, types.float64, types.float64), emit


@inlined
def like(x: Any, number: float) -> Any:
    return by_width(x, number, number)


def _series(coefficient: Callable[[int], float], single_terms: int, double_terms: int) -> Any:
    """A power series by Horner's rule, with as many terms as each width needs."""

    @intrinsic
    def series(typing: Any, x: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
            *lower, highest = map(coefficient, range(single_terms if x.bitwidth == 32 else double_terms))
            total = context.get_constant(x, highest)
            for term in reversed(lower):
                product = builder.fmul(total, arguments[0], flags=["contract"])
                total = builder.fadd(product, context.get_constant(x, term), flags=["contract"])
            return total

        return x(x), emit

    return series


_exp_series = _series(lambda k: 1 / math.factorial(k), 8, 14)
_sine_series = _series(lambda k: (-1) ** k / math.factorial(2 * k + 1), 6, 11)
_atanh_series = _series(lambda k: 2 / (2 * k + 1), 5, 11)


@intrinsic
def _two_to_the(typing: Any, whole: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        bits, info = ir.IntType(whole.bitwidth), np.finfo(whole.name)
        # Adding 2**nmant leaves the biased exponent in the lowest bits, with no conversion.
        biased = builder.fadd(arguments[0], context.get_constant(whole, 2.0**info.nmant + info.maxexp - 1))
        return builder.bitcast(
            builder.shl(builder.bitcast(biased, bits), bits(info.nmant)), arguments[0].type
        )

    return whole(whole), emit


@intrinsic
def _mantissa_and_exponent(typing: Any, x: Any) -> Any:
    """`x` as m * 2**e, with m between the roots of 1/2 and 2."""
    from numba import types

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        bits, real = ir.IntType(x.bitwidth), arguments[0].type
        shift = bits(np.finfo(x.name).nmant)
        raw = builder.bitcast(arguments[0], bits)
        lowest = builder.bitcast(context.get_constant(x, math.sqrt(0.5)), bits)
        exponent = builder.ashr(builder.sub(raw, lowest), shift)
        mantissa = builder.bitcast(builder.sub(raw, builder.shl(exponent, shift)), real)
        converted = builder.sitofp(builder.trunc(exponent, ir.IntType(32)), real)
        return context.make_tuple(builder, signature.return_type, [mantissa, converted])

    return types.UniTuple(x, 2)(x), emit


@inlined
def ones_like(x: Any) -> Any:
    return like(x, 1.0)


@inlined
def heaviside(x: Any, at_zero: Any) -> Any:
    return like(x, 1.0) if x > like(x, 0.0) else like(x, 0.0) if x <= like(x, 0.0) else x


@inlined
def _sign_by_parity(whole: Any) -> Any:
    half = whole * like(whole, 0.5)
    return like(whole, 1.0) - like(whole, 4.0) * (half - np.floor(half))


@inlined
def exp(x: Any) -> Any:
    k = np.floor(x * like(x, 1.4426950408889634) + like(x, 0.5))
    # ln 2 in two parts, the first so short that its product with k is exact.
    rest = x - k * by_width(x, 0.693359375, 0.6931471803691238)
    rest -= k * by_width(x, -2.1219444005469057e-4, 1.9082149292705877e-10)
    value = _exp_series(rest) * _two_to_the(k)
    value = like(x, 0.0) if x < by_width(x, -87.0, -708.0) else value
    return like(x, np.inf) if x > by_width(x, 88.0, 709.0) else value


@inlined
def log(x: Any) -> Any:
    mantissa, exponent = _mantissa_and_exponent(x)
    s = (mantissa - like(x, 1.0)) / (mantissa + like(x, 1.0))
    value = s * _atanh_series(s * s) + exponent * like(x, 0.6931471805599453)
    value = like(x, -np.inf) if x < by_width(x, 1.2e-38, 2.3e-308) else value
    value = value if x < like(x, np.inf) else x
    return like(x, np.nan) if x < like(x, 0.0) else value


@inlined
def _sine_after(x: Any, half_turns: Any) -> Any:
    """sin(x - half_turns * pi), for a difference within a quarter turn. Pi comes in three parts."""
    rest = x - half_turns * by_width(x, 3.140625, 3.141592651605606)
    rest -= half_turns * by_width(x, 9.675025939941406e-4, 1.9841871583270443e-9)
    rest -= half_turns * by_width(x, 1.5099579909783765e-7, 1.034036596358821e-18)
    value = rest * _sine_series(rest * rest)
    # Beyond this angle the value is rounding error, so the guess fails.
    return value if np.abs(x) < by_width(x, 1e5, 1e8) else like(x, np.nan)


@inlined
def sin(x: Any) -> Any:
    k = np.floor(x * like(x, 1 / np.pi) + like(x, 0.5))
    return _sine_after(x, k) * _sign_by_parity(k)


@inlined
def cos(x: Any) -> Any:
    k = np.floor(x * like(x, 1 / np.pi))
    return -_sine_after(x, k + like(x, 0.5)) * _sign_by_parity(k)


@inlined
def power(base: Any, exponent: Any) -> Any:
    value = exp(exponent * log(np.abs(base)))
    sign = _sign_by_parity(exponent) if np.floor(exponent) == exponent else like(base, np.nan)
    return value * sign if base < like(base, 0.0) else value
