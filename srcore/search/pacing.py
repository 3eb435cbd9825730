"""How an island spends a round: a law is found by many fresh starts, a rough fit by building on the best."""

from srcore.kernels.layout import Pace

ROUGH = 0.05
"""The share of a constant's error above which a fit is rough."""
OPENING_ROUNDS = 5
"""In these, a fit may be rough only because its law is yet to be found."""
CLOSE_PACE = Pace(fresh_share=0.6, stepwise_share=0.1, greed=1)
OPENING_PACE = Pace(fresh_share=0.15, stepwise_share=0.1, greed=1)
ROUGH_PACE = Pace(fresh_share=0.15, stepwise_share=0.5, greed=3)
FIRST_REACH = 32
"""The archive's size limit, to which each round adds a node: small formulas are searched closely first."""
ROUGH_GROWTH = 10
"""More nodes a round while the fit is rough. Measured data seldom have a short law to wait for."""


def pace_at(error: float, rounds: int) -> Pace:
    if error <= ROUGH:
        return CLOSE_PACE
    return OPENING_PACE if rounds < OPENING_ROUNDS else ROUGH_PACE


def reach_at(error: float, rounds: int) -> int:
    return FIRST_REACH + rounds + ROUGH_GROWTH * (error > ROUGH) * max(rounds + 1 - OPENING_ROUNDS, 0)
