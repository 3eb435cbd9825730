"""The records that kernels work on.

A record is passed as one pointer and holds no others, so an island is a block of plain bytes.
"""

from typing import Any, NamedTuple

import numpy as np

from srcore.expressions.limits import MAX_COMPLEXITY, MAX_GROUPS, MAX_OWN, MAX_PARTS, MAX_REQUIRED
from srcore.expressions.operators import OPERATORS
from srcore.kernels.signatures import Reference, Tuple, float32, float64, from_dtype, int64
from srcore.problem.losses import Penalty

Record = Any
"""A NumPy record, whose fields a kernel reads as attributes."""


def _record(**fields: Any) -> np.dtype:
    """Each field is a type, or a tuple of a type and its dimensions."""
    entries = [
        (name, kind[0], kind[1:]) if isinstance(kind, tuple) else (name, kind)
        for name, kind in fields.items()
    ]
    return np.dtype(entries, align=True)


INT, REAL, FLAG = np.int64, np.float64, np.uint8  # Numba has no arrays of booleans in records

# A node's code is an operator's place in the table, or one of these.
PARAMETER = len(OPERATORS)
LITERAL = PARAMETER + 1
"""A number that is part of the form. Fitting leaves it alone."""
VARIABLE = PARAMETER + 2
"""The first input; the others follow."""

_CODES = {operator.name: code for code, operator in enumerate(OPERATORS)}
ADD, SUB, MUL, DIV, NEG = (_CODES[name] for name in ("add", "sub", "mul", "div", "neg"))
SQUARE, CUBE, SQRT, INVERSE, POW = (_CODES[name] for name in ("square", "cube", "sqrt", "inverse", "pow"))
EXP, LOG, SIN, COS, STEP = (_CODES[name] for name in ("exp", "log", "sin", "cos", "step"))

MAX_NODES = 128
MAX_INPUTS = 1 << 16
MAX_TERMS = 24
MAX_UNKNOWNS = 40
SCREEN_GROUPS = 12
HANDLES = 24
"""Own parameters that a child may hold while it is made."""

PROGRAM = _record(
    size=INT,
    height=INT,
    nesting=INT,
    operators=INT,  # a bit for each that it holds
    parameters=INT,
    complexity=INT,
    key=INT,  # a hash of the form, whatever its fitted constants
    niche=INT,
    origin=INT,
    position=INT,  # in the round's stream
    staleness=INT,  # a third objective: its age or its crowding
    screen_error=REAL,  # times its handicap
    sample_error=REAL,  # on the working rows, or on the screen if it got no further
    fitness=REAL,  # what it competes on: its leave-one-out error, times its handicaps
    train_error=REAL,  # on all rows, once it is confirmed
    whole_size=INT,  # of the formula that a genome makes, as it is shown
    owns=INT,  # how many of a genome's parameters are each group's own
    code=(INT, MAX_NODES),
    length=(INT, MAX_NODES),  # of the subtree that ends at each node
    value=(REAL, MAX_NODES),
    own=(REAL, MAX_OWN, SCREEN_GROUPS),
)
"""A formula in postfix order. Errors in kernels are shares of the target's spread."""

TERMS = _record(
    forest=PROGRAM,
    count=INT,
    root=(INT, MAX_TERMS),
    handles=INT,  # a bit for each line of `own` that is in use
    known=INT,  # how many groups have values there
    sample=INT,  # the widest that they were fitted on
    own=(REAL, HANDLES, MAX_GROUPS),
)
"""A formula as a weighted sum: its terms side by side, then, past `size`, their weights and the offset."""

PRICE, NODES, EXPRESSIONAL, CHARACTERS, VARIABLES, NONLINEARITY, COSTS = range(7)
SQUARED, ABSOLUTE, HUBER, LOGISTIC, PROPORTIONAL, CAUCHY = (penalty.value for penalty in Penalty)
NONE, AGE, CROWDING = range(3)


class Odds(NamedTuple):
    """The share of children that each variation makes. All but the first two sum to 1."""

    residual_match: float = 0
    """It is tried first, and the others share what it leaves."""
    shape_mutation: float = 0
    """Likewise, next."""
    term_crossover: float = 0
    subtree_crossover: float = 0
    point_mutation: float = 0
    hoist_mutation: float = 0
    subtree_mutation: float = 0
    constant_mutation: float = 0
    insertion: float = 0


class Pace(NamedTuple):
    """How ParetoGP shares its effort between new ideas and the best that it has."""

    fresh_share: float
    """Of guesses, which the population makes."""
    stepwise_share: float
    """Of the work."""
    greed: int
    """What the size of the archive's tournaments is multiplied by."""


DRAWS = 8
"""How many times a smooth operator stands among those to draw from. Any other stands once."""
ODDS = _record(**dict.fromkeys(Odds._fields, REAL))
PACE = _record(fresh_share=REAL, stepwise_share=REAL, greed=INT)
RULES = _record(
    composed=np.bool_,  # guesses are genomes: see algebra/genomes.py
    inputs=INT,  # to draw from
    first_input=INT,
    first_own=INT,  # the code of the first handle
    required_count=INT,
    required=(INT, MAX_REQUIRED),  # the codes of inputs that must appear
    confined=INT,  # a bit for each operator that may act on some inputs only
    max_size=INT,
    reach=INT,  # the size up to which the archive may breed as yet
    max_height=INT,
    max_nesting=INT,
    max_parameters=INT,
    barred=INT,  # a bit for each operator
    working_steps=INT,  # of a fit on the working rows
    completes=np.bool_,  # a challenger of the front gets the scales that it lacks
    damping=REAL,  # of a fit's first step
    measure=INT,
    tournament=INT,
    full_share=REAL,  # of random trees
    odds=ODDS,
    pace=PACE,
    variety=INT,
    parsimony=REAL,
    mutation_rate=REAL,
    loss=INT,
    loss_shape=REAL,  # a threshold, the noise's floor, or how far an absolute loss leans to one side
    judged=np.bool_,  # errors come from Python, and the loss serves only for fitting
    reported=REAL,  # a model goes to the outbox if its error is below this multiple of the front's
    logarithm=np.bool_,
    fit_constants=np.bool_,
    fit_exponents=np.bool_,
    precise=np.bool_,  # search in float64
    floor=REAL,
    unit=REAL,  # the loss that is called 1
    spread=REAL,  # in the target's units
    rounding=REAL,  # what a straight line through the inputs loses to rounding, in the target's units
    effective_rows=REAL,
    unary_count=INT,
    binary_count=INT,
    unary=(INT, DRAWS * len(OPERATORS)),
    binary=(INT, DRAWS * len(OPERATORS)),
    cost=(INT, VARIABLE + 1),
    allowed=(FLAG, len(OPERATORS)),
    positive=(FLAG, MAX_INPUTS),
    barred_over=(np.int32, MAX_INPUTS),
    name_length=(np.uint8, MAX_INPUTS),
)

SYSTEM = _record(
    count=INT,
    centred=np.bool_,
    position=(INT, MAX_UNKNOWNS),  # of each unknown in the forest
    mean=(REAL, MAX_UNKNOWNS + 1),  # the last is the target's
    scale=(REAL, MAX_UNKNOWNS + 1),
    moment=(REAL, MAX_UNKNOWNS + 1),
    solution=(REAL, MAX_UNKNOWNS),
    gram=(REAL, MAX_UNKNOWNS, MAX_UNKNOWNS),
    lower=(REAL, MAX_UNKNOWNS, MAX_UNKNOWNS),
)
"""The normal equations of a least-squares problem."""

FITTER = _record(
    linear=SYSTEM, full=SYSTEM, saved=(REAL, MAX_NODES), reach=(REAL, MAX_NODES), wanted=(FLAG, MAX_NODES)
)

MAX_ACTIVE = 12
ACTIVE_TEST = _record(
    place=INT,
    is_equation=np.bool_,
    need=REAL,  # how far its sum must move
    gradient=(REAL, MAX_UNKNOWNS + 1),  # by each unknown, and then by the offset
    direction=(REAL, MAX_UNKNOWNS + 1),
)
PROJECTION = _record(count=INT, test=(ACTIVE_TEST, MAX_ACTIVE), dual=SYSTEM, step=(REAL, MAX_UNKNOWNS + 1))
"""The tests of the user's rules that hold a fit back."""

FORM = _record(
    parts=INT,
    named=INT,  # how many of the parts are named parameters
    text=PROGRAM,  # a part's code here is ~part, and follows its arguments
    first_argument=(INT, MAX_PARTS + 1),  # arguments are numbered across the parts
    first_use=(INT, MAX_PARTS),
    is_limited=(FLAG, MAX_PARTS),
    low=(REAL, MAX_PARTS),
    high=(REAL, MAX_PARTS),
    room=INT,  # nodes that a genome may have beyond a plain formula's
    most_own=INT,
    screened=INT,  # groups
    screened_group=(INT, SCREEN_GROUPS),
    hole=INT,  # that is being varied
    own_share=REAL,  # of the child's new numbers
    root=(INT, MAX_PARTS),
    argument_root=(INT, MAX_NODES),
    source=(INT, MAX_NODES),
    chains=_record(**dict.fromkeys(("top", "sign", "parent", "dropped"), (INT, MAX_NODES))),
    **dict.fromkeys(("whole", "arguments", "parent", "donor", "body", "spare"), PROGRAM),
    terms=TERMS,
)
"""The fixed text around a genome's parts, and space to work on them."""

BLOCKS = _record(
    sample=INT,
    groups=(INT, 5),  # in each sample, and last in `Data.x`
    rows=(INT, 5),
    count=INT,
    owns=INT,
    linear=INT,  # a bit for each unknown
    edge=(INT, 4),
    **dict.fromkeys(("position", "column"), (INT, MAX_UNKNOWNS)),
    **dict.fromkeys(("low", "high", "length"), (REAL, MAX_UNKNOWNS)),
    **dict.fromkeys(("unknown", "bits", "scales"), (INT, MAX_NODES)),
    cross=(REAL, MAX_UNKNOWNS + 1, MAX_OWN),
    start=(INT, 5, MAX_GROUPS + 1),  # each group's first row
    **dict.fromkeys(("squares", "saved_squares", "damping"), (REAL, MAX_GROUPS)),
    saved=(REAL, MAX_OWN, MAX_GROUPS),
    slopes=(REAL, MAX_GROUPS, MAX_UNKNOWNS + 1, MAX_OWN),
)
"""The fit of a composed formula. Rows are sorted by group, and each sample holds the first groups."""

MAX_GRAPH = 1024
MAX_ITEMS = 256
ITEMS = _record(count=INT, node=(INT, MAX_ITEMS), number=(REAL, MAX_ITEMS))
GRAPH = _record(
    count=INT,
    again=np.bool_,
    offset=REAL,
    coefficient=REAL,
    terms=ITEMS,
    factors=ITEMS,
    pending_terms=ITEMS,
    pending_factors=ITEMS,
    stack=(INT, MAX_GRAPH),
    parent_code=(INT, MAX_NODES),
    node_of=(INT, MAX_NODES),
    operands=(REAL, 3),
    code=(INT, MAX_GRAPH),
    left=(INT, MAX_GRAPH),
    right=(INT, MAX_GRAPH),
    value=(REAL, MAX_GRAPH),
    form=(INT, MAX_GRAPH),  # a hash without the fitted constants that sorts small before large
    identity=(INT, MAX_GRAPH),  # a hash with them
    unweighted=(INT, MAX_GRAPH),  # how many of a sum's terms have no coefficient
    positive=(FLAG, MAX_GRAPH),
)
"""A formula as linked nodes, for algebra."""

NICHES = 16
MAX_CELLS = MAX_NODES * NICHES
POOL = _record(
    count=INT,
    slot=(np.int16, MAX_CELLS),  # one more than the place of each cell's member; 0 if empty
    fitness=(REAL, MAX_CELLS),
    complexity=(np.int16, MAX_CELLS),
    staleness=(np.int32, MAX_CELLS),
    member=(PROGRAM, MAX_CELLS),
)
"""The best formula found in each cell. A cell is a size and a niche."""

SCREEN_ROWS = 128
MAX_BLOCKS = 2048
BANK = _record(
    values=(np.float32, MAX_BLOCKS, SCREEN_ROWS),
    probes=(np.float32, 5, SCREEN_ROWS),
    vectors=(REAL, 5, SCREEN_ROWS),
    scale=(REAL, MAX_BLOCKS),
    hole=(np.int8, MAX_BLOCKS),
    block=(PROGRAM, MAX_BLOCKS),
    cursor=INT,
)
"""Small formulas with their values on the screen, to match against what a model leaves unexplained."""

STEP_TESTS = _record(site=(INT, MAX_NODES), scales=(FLAG, MAX_NODES), explained=(REAL, MAX_UNKNOWNS))
"""Where a block may join a formula, and the part of the residuals that its parameters could explain."""

MAX_MAIL = 256
MAIL = _record(count=INT, program=(PROGRAM, MAX_MAIL))
ERROR_BANDS = 24
NEAR_MISSES = 8
SAMPLES = _record(seen=(INT, ERROR_BANDS + 1), program=(PROGRAM, ERROR_BANDS + NEAR_MISSES))
RANDOM = _record(state=np.uint64)
REMEMBERED = 1 << 15
BEHAVIOUR_ROWS = 16
SCRATCH = _record(
    height=(INT, MAX_NODES),
    nesting=(INT, MAX_NODES),
    order=(INT, MAX_NODES),
    part=(INT, MAX_NODES),
    lacking=(INT, MAX_NODES),
    claims=INT,
    snaps_tried=(INT, MAX_NODES),
    open_operator=(INT, MAX_NODES),  # of a random tree, at each depth
    operands_missing=(INT, MAX_NODES),
)

ISLAND = _record(
    bank=BANK,  # first, so that its rows start on cache lines
    rules=RULES,
    random=RANDOM,
    guesses=INT,  # in this round
    work=INT,  # in this round, in about nanoseconds
    epoch=INT,
    epoch_size=INT,
    epoch_age=INT,
    epoch_improved=INT,
    epoch_best=(REAL, MAX_NODES),
    front_error=(REAL, MAX_COMPLEXITY + 1),  # the front's error within each complexity, on all rows
    front_fitness=(REAL, MAX_COMPLEXITY + 1),
    population=POOL,
    archive=POOL,
    shapes=MAIL,
    brood=MAIL,
    hall_of_fame=MAIL,
    behaviours=(REAL, MAX_CELLS, BEHAVIOUR_ROWS),
    inbox=MAIL,
    outbox=MAIL,
    samples=SAMPLES,
    remembered=(np.int32, REMEMBERED),
    child=PROGRAM,
    piece=PROGRAM,
    model=PROGRAM,
    twin=PROGRAM,
    terms=TERMS,
    spare_terms=TERMS,
    fitter=FITTER,
    step=STEP_TESTS,
    projection=PROJECTION,
    graph=GRAPH,
    scratch=SCRATCH,
    form=FORM,
    blocks=BLOCKS,
)

# A sheet holds some of the data's rows and space to compute on them. Each line runs over those rows.
TARGET = 0
LOSS_WEIGHT = 1
"""Multiplies each residual in the loss."""
START_WEIGHT = 2
FIT_WEIGHT = 3
"""Multiplies each residual in least squares; the squares sum to 1. Other losses reweigh it."""
SHARE = 4
"""The square of the starting weight."""
LABEL = 5
"""A row's class or observed value, for losses that move the target that least squares aims at."""
RESIDUAL = 6
DESIGN = 7
VALUES = DESIGN + MAX_UNKNOWNS + 1
ADJOINTS = VALUES + MAX_NODES
"""The formula's derivative by each node's value."""
INPUTS = ADJOINTS + MAX_NODES

SCREEN, WORKING, WIDE, ALL_ROWS = range(4)
"""Ever larger samples of the training rows: to reject a guess, to rank it, and to settle its constants."""
UNSAMPLED = 4


MAY_RISE, MAY_FALL = 1, 2
"""The bits of a trend."""
NODE = _record(
    code=INT,
    value=REAL,
    first=INT,  # where its subtree begins
    left=INT,  # its first operand
    low=REAL,
    high=REAL,
    line=INT,  # where its values stand
    divides=INT,
    by_first=INT,  # its trend as its first operand rises
    by_last=INT,
    trend=INT,  # as one input rises
)
INPUT = _record(
    low=REAL,
    high=REAL,
    switch=np.bool_,
    widest_angle=REAL,  # that a wave may sweep over its values
    leaf=INT,  # where it first stands in the formula
    start=REAL,  # of the line that is being probed
    step=REAL,
    place=REAL,  # where a constraint is broken
    test=(REAL, 3),  # its values in the test that a rule fails
    moving=INT,  # down the inputs, a list of those that a hunt moves
)
STILL, ALONG, MIRRORED, SWAPPED = range(4)
"""How a test's further points follow from its first."""
TESTS = 16
"""Of each rule, that fits are held to."""
RULE = _record(
    move=INT,
    points=INT,
    weight=(REAL, 3),
    column=INT,
    other=INT,  # that it swaps with, or else the same
    span=REAL,  # of that input in the rule's box
    low=REAL,
    high=REAL,
    tolerance=REAL,
    urgency=REAL,  # what an excess counts
    exponential=np.bool_,  # the formula is the target's logarithm
    is_inside=np.bool_,  # its box lies within the domain
    hunted=INT,  # the points that the last hunt took
    first=INT,  # where its tests begin in their sheet
    kept=INT,  # how many tests hunts have added there
    step=REAL,  # between the points of the worst test
    random=RANDOM,
)
"""A rule of the user's: a weighted sum of a formula's values at a test's points stays within bounds."""


class Region(NamedTuple):
    """A domain, and a formula of any size to check over it."""

    nodes: np.ndarray
    inputs: np.ndarray
    sheet: np.ndarray
    points: int
    """How many the domain has."""
    lowest: float
    highest: float
    """The values that a tame formula keeps between."""
    rules: np.ndarray
    boxes: np.ndarray
    """Each rule's lows and highs."""
    constraints: int
    """Those that the user asked for over this domain."""


class Data(NamedTuple):
    single: tuple[np.ndarray, ...]
    """A float32 sheet for each sample."""
    double: tuple[np.ndarray, ...]
    block: np.ndarray
    """A float64 sheet through which all rows pass, a block at a time."""
    x: np.ndarray
    y: np.ndarray
    loss_weight: np.ndarray
    region: Region
    surroundings: Region
    domain: Region
    """With the user's rules."""
    tests: np.ndarray
    """A float64 sheet of their points."""
    sight: np.ndarray
    """The sheet that variation looks at: the screen, or under a form the screen as one hole sees it."""
    all_groups: np.ndarray
    """A float64 sheet with rows of every group."""
    tables: np.ndarray
    """For each model in the outbox, its own parameters by groups."""
    predicted: np.ndarray = np.empty(0)
    """What the judge reads."""
    judge: int = 0
    """The address of a function from a sample's number to an error."""


STREAMED = _record(error=REAL, complexity=np.uint16, size=np.uint8, height=np.uint8, origin=np.uint8)

ProgramType, TermsType, RulesType, SystemType = map(from_dtype, (PROGRAM, TERMS, RULES, SYSTEM))
GraphType, ItemsType, FitterType = map(from_dtype, (GRAPH, ITEMS, FITTER))
PoolType, IslandType = map(from_dtype, (POOL, ISLAND))
SHEET_TYPES = (float32[:, ::1], float64[:, ::1])
_REGION = Tuple(
    (
        *(from_dtype(NODE)[::1], from_dtype(INPUT)[::1], float64[:, ::1], int64, float64, float64),
        *(from_dtype(RULE)[::1], float64[:, :, ::1], int64),
    ),
    Region,
)
_DATA = Tuple(
    (
        *(Tuple((sheet,) * 3) for sheet in SHEET_TYPES),
        *[float64[:, ::1]] * 2,
        *[float64[::1]] * 2,
        *[_REGION] * 3,
        *[float64[:, ::1]] * 3,
        float64[:, :, ::1],
        float64[::1],
        int64,
    ),
    Data,
)
DataType, RegionType = Reference(_DATA), Reference(_REGION)
StreamType = from_dtype(STREAMED)[::1]
