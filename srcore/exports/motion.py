"""A system of differential equations, as code for the usual integrator of each language, and as text."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass

import numpy as np

from srcore.dynamics.equations import Names
from srcore.dynamics.record import Solution
from srcore.exports.c import C
from srcore.exports.documents import JSON_FORMAT, pdflatex_sets, with_greek
from srcore.exports.functions import Function
from srcore.exports.identifiers import identifiers
from srcore.exports.matlab import Matlab
from srcore.exports.python import Python
from srcore.exports.r import R
from srcore.expressions.latex import latex, latex_name
from srcore.expressions.printing import SHORT_DIGITS, quoted, sympy_text
from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.tables.features import Elapsed

_OWN_WORDS = {"state", "time_now", "rates", "drivers", "parms", "dydt", "callable", "isa", "list", "c"}


@dataclass(frozen=True)
class Motion:
    run_id: str
    names: Names
    solution: Solution
    span: tuple[float, float]
    """Of the series whose start the solution holds."""
    driving: tuple[float, ...]
    """The drivers at that start."""
    dates: Elapsed | None

    @property
    def rates(self) -> tuple[Tree, ...]:
        return self.names.rates(self.solution.trees)

    @property
    def stopping(self) -> list[int]:
        """The states that have rates at 0 and none below, as a tank's level under a root. See `simulate`."""
        start, found = np.array(self.solution.start), []
        for at in np.flatnonzero(start >= 0).tolist():
            # The other states are as at the start, or have run out too.
            x = np.array([[*others, *self.driving] for others in (start, 0 * start) for _ in range(2)]).T
            x[at] = [0, -1e-30] * 2
            has_value = np.isfinite(np.sum([evaluate(tree, x) for tree in self.rates], axis=0))
            if (has_value[::2] & ~has_value[1::2]).any():
                found.append(at)
        return found

    def heading(self) -> list[str]:
        """Users' text stands only in `repr`, and after the two lines where Python seeks an encoding."""
        return [
            f"The differential equations of the paretoscope run {self.run_id}, fitted on the trajectory.",
            f"Their simulation explains {self.solution.training.explained:.1%} of the variation.",
            f"The time is {self.names.time!r}" + (f", in {self.dates.scale} UTC." if self.dates else "."),
        ]


class _Code:
    """The parts of a function that gives the rates, in one language."""

    def __init__(self, motion: Motion, kind: type[Function]) -> None:
        names, self._motion, self._mark = motion.names, motion, kind.comment_mark
        spelt = identifiers(names.inputs, lambda name: kind.is_allowed(name) and name not in _OWN_WORDS)
        if names.clock is not None:
            spelt[len(names.states) + names.clock] = "time_now"
        used = {at for tree in motion.rates for at in columns_used(tree)}
        self.states = spelt[: len(names.states)]
        self.drivers = {
            spelt[at]: value
            for at, value in enumerate(motion.driving, len(self.states))
            if at in used and names.inputs[at] != names.time
        }
        """Those that the equations need, each with its value at the start."""
        self._read = [(at, name) for at, name in enumerate(self.states) if at in used]
        self.stopping = motion.stopping
        self._columns = dict(zip(spelt, names.inputs, strict=True))
        self.rates = [kind.language.write(tree, spelt) for tree in motion.rates]
        self.helpers = kind.language.helpers(motion.rates)
        self.start = ", ".join(map(repr, motion.solution.start))
        self.first, self.last = map(repr, motion.span)

    def read(self, place: Callable[[int], str], at_least_zero: str) -> list[tuple[str, str]]:
        """The name and value of each state that the equations need."""
        return [
            (name, at_least_zero.format(place(at)) if at in self.stopping else place(at))
            for at, name in self._read
        ]

    def comments(self, driver: str, *usage: str) -> Iterator[str]:
        lines = [
            *self._motion.heading(),
            *(
                f"  State {place}, {name}: {self._columns[name]!r}."
                for place, name in enumerate(self.states, 1)
            ),
            *(f"  Driver {name}: {self._columns[name]!r}, {driver}." for name in self.drivers),
            *(
                f"  {self.states[at]} stops at 0, though a step may pass that. Driven lower, it has no rate."
                for at in self.stopping
            ),
            *usage,
        ]
        return (f"{self._mark} {line}" for line in lines)


def as_python(motion: Motion) -> str:
    code = _Code(motion, Python)
    drivers = f", args={tuple(code.drivers.values())}" * bool(code.drivers)
    return _joined(
        *code.comments("a number or a function of the time"),
        "import numpy as np\n",
        f"START = [{code.start}]\nSPAN = ({code.first}, {code.last})\n\n",
        *(
            f"def {name}({', '.join(operands)}):\n    return {body}\n\n"
            for name, operands, body in code.helpers
        ),
        f"def rates({', '.join(['time_now', 'state', *code.drivers])}):",
        *(f"    {name} = {value}" for name, value in code.read("state[{}]".format, "np.maximum({}, 0.0)")),
        *(f"    {name} = {name}(time_now) if callable({name}) else {name}" for name in code.drivers),
        "    dydt = [",
        *(f"        {rate}," for rate in code.rates),
        "    ]",
        *(f"    if state[{at}] < 0 and dydt[{at}] < 0:\n        dydt[{at}] = np.nan" for at in code.stopping),
        "    return dydt\n\n",
        'if __name__ == "__main__":\n    from scipy.integrate import solve_ivp\n',
        f'    solution = solve_ivp(rates, SPAN, START, "LSODA"{drivers}, rtol=1e-9, atol=1e-12)',
        *(f"    solution.y[{at}] = np.maximum(solution.y[{at}], 0.0)" for at in code.stopping),
        "    print(np.column_stack([solution.t, solution.y.T]))",
    )


def as_matlab(motion: Motion) -> str:
    code = _Code(motion, Matlab)
    called = (
        f"@(t, y) rates(t, y, {', '.join(map(repr, code.drivers.values()))})" if code.drivers else "@rates"
    )
    usage = (
        f"  [t, y] = ode45({called}, [{code.first}, {code.last}], [{code.start}], odeset('RelTol', 1e-9));"
    )
    return _joined(
        f"function dydt = rates({', '.join(['time_now', 'state', *code.drivers])})",
        *code.comments(
            "a number or a handle to a function of the time", "Save it as rates.m, and run:", usage
        ),
        *(f"    {name} = @({', '.join(operands)}) {body};" for name, operands, body in code.helpers),
        *(
            f"    {name} = {value};"
            for name, value in code.read(lambda at: f"state({at + 1})", "{0} * ({0} > 0)")
        ),
        *(f"    if isa({name}, 'function_handle'), {name} = {name}(time_now); end" for name in code.drivers),
        f"    dydt = zeros({len(code.rates)}, 1);",
        *(f"    dydt({place}) = {rate};" for place, rate in enumerate(code.rates, 1)),
        *(
            f"    if state({at + 1}) < 0 && dydt({at + 1}) < 0, dydt({at + 1}) = 0 / 0; end"
            for at in code.stopping
        ),
        "end",
    )


def as_r(motion: Motion) -> str:
    code = _Code(motion, R)
    start = ", ".join(
        f"{name} = {value!r}" for name, value in zip(code.states, motion.solution.start, strict=True)
    )
    usage = "Run it with: deSolve::ode(start, times, rates, parms, rtol = 1e-9, atol = 1e-12)"
    return _joined(
        *code.comments("a number or a function of the time, in parms", usage),
        f"start <- c({start})",
        f"times <- seq({code.first}, {code.last}, length.out = 201)",
        f"parms <- list({', '.join(f'{name} = {value!r}' for name, value in code.drivers.items())})\n",
        "rates <- function(time_now, state, parms) {",
        *(f"  {name} <- function({', '.join(operands)}) {body}" for name, operands, body in code.helpers),
        *(f"  {name} <- {value}" for name, value in code.read(lambda at: f"state[[{at + 1}]]", "max({}, 0)")),
        *(
            f'  {name} <- parms[["{name}"]]\n  if (is.function({name})) {name} <- {name}(time_now)'
            for name in code.drivers
        ),
        "  dydt <- c(",
        ",\n".join(f"    {rate}" for rate in code.rates),
        "  )",
        *(
            f"  if (isTRUE(state[[{at + 1}]] < 0 && dydt[{at + 1}] < 0)) dydt[{at + 1}] <- NaN"
            for at in code.stopping
        ),
        "  list(dydt)\n}",
    )


_RUNGE_KUTTA = """
// Takes the state from one time to another, in so many steps of the classic Runge-Kutta method.
void simulate(double state[STATES], double from, double until, long steps, void *drivers)
{
    const double step = (until - from) / steps, shares[] = {0, 0.5, 0.5, 1}, weights[] = {1, 2, 2, 1};
    for (long done = 0; done < steps; done++) {
        double dydt[STATES] = {0}, sum[STATES] = {0}, trial[STATES];
        for (int stage = 0; stage < 4; stage++) {
            for (int i = 0; i < STATES; i++) trial[i] = state[i] + shares[stage] * step * dydt[i];
            rates(from + (done + shares[stage]) * step, trial, dydt, drivers);
            for (int i = 0; i < STATES; i++) sum[i] += weights[stage] * dydt[i];
        }
        for (int i = 0; i < STATES; i++) state[i] += step * sum[i] / 6;"""


def as_c(motion: Motion) -> str:
    code = _Code(motion, C)
    return _joined(
        *code.comments("in this order in the array of doubles that drivers points to"),
        f"#include <math.h>\n\nenum {{ STATES = {len(code.states)} }};",
        f"const double START[STATES] = {{{code.start}}}, SPAN[2] = {{{code.first}, {code.last}}};\n",
        *(
            f"static double {name}(double {', double '.join(operands)}) {{ return {body}; }}\n"
            for name, operands, body in code.helpers
        ),
        "// It has the signature that the GNU Scientific Library's integrators ask for.",
        "int rates(double time_now, const double state[], double dydt[], void *drivers)\n{",
        *(
            f"    const double {name} = {value};"
            for name, value in code.read("state[{}]".format, "{0} < 0 ? 0 : {0}")
        ),
        *(
            f"    const double {name} = ((const double *)drivers)[{at}];"
            for at, name in enumerate(code.drivers)
        ),
        "    (void)time_now, (void)state, (void)drivers;",
        *(f"    dydt[{at}] = {rate};" for at, rate in enumerate(code.rates)),
        *(f"    if (state[{at}] < 0 && dydt[{at}] < 0) dydt[{at}] = NAN;" for at in code.stopping),
        "    return 0;\n}",
        _RUNGE_KUTTA,
        *(f"        if (state[{at}] < 0) state[{at}] = 0;" for at in code.stopping),
        "    }\n}",
    )


def as_text(motion: Motion) -> str:
    names = motion.names
    pairs = zip(names.states, motion.rates, strict=True)
    lines = [
        f"d{quoted(name)}/d{quoted(names.time)} = {sympy_text(tree, names.inputs)}" for name, tree in pairs
    ]
    return _joined(*lines, *[f"# {motion.heading()[-1]}"] * bool(motion.dates))


def as_latex(motion: Motion, digits: int | None = None) -> str:
    """For math mode. A name that pdfLaTeX cannot set has a stand-in."""
    names = motion.names
    columns = list(dict.fromkeys((*names.inputs, names.time)))
    stand_ins = identifiers(columns, pdflatex_sets)
    shown = dict(zip(columns, stand_ins, strict=True))
    inputs, time = [shown[name] for name in names.inputs], latex_name(shown[names.time])
    rows = [
        rf"\frac{{d{latex_name(name)}}}{{d{time}}} &= {latex(tree, inputs, digits)}"
        for name, tree in zip(inputs, motion.rates, strict=False)
    ]
    comments = (f"% {name} stands for {column!r}." for column, name in shown.items() if name != column)
    return _joined(*comments, r"\begin{aligned}", with_greek(" \\\\\n".join(rows)), r"\end{aligned}")


def as_paper(motion: Motion) -> str:
    return _joined(r"\begin{equation}", as_latex(motion, SHORT_DIGITS) + r"\end{equation}")


def as_json(motion: Motion) -> str:
    document = {"format": JSON_FORMAT, "run": motion.run_id} | described(
        motion.names, motion.dates, motion.solution
    )
    return json.dumps(json.loads(json.dumps(document), parse_constant=lambda _: None), indent=2) + "\n"


def described(names: Names, dates: Elapsed | None, solution: Solution | None) -> dict[str, object]:
    """For JSON. The errors are those of the simulation."""
    about = {
        "time": names.time,
        "time_unit": dates and dates.scale,
        "order": names.order,
        "drivers": names.drivers,
    }
    if solution is None:
        return {
            **about,
            "equations": dict.fromkeys(names.states),
            "start": None,
            "trajectory": None,
            "verdict": None,
        }
    formulas = (sympy_text(tree, names.inputs) for tree in names.rates(solution.trees))
    misses = {"train": solution.training, "validation": solution.validation}
    return {
        **about,
        "equations": dict(zip(names.states, formulas, strict=True)),
        "start": dict(zip(names.states, solution.start, strict=True)),
        "trajectory": {
            rows: each and {"r2": each.explained, "rmse": dict(zip(names.measured, each.errors, strict=True))}
            for rows, each in misses.items()
        },
        "verdict": asdict(solution.verdict),
    }


def _joined(*lines: str) -> str:
    return "\n".join(lines) + "\n"
