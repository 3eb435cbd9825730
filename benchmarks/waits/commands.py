"""The waits at the command line, each from start to exit."""

from functools import partial

from benchmarks.waits.bench import BRIEFLY, Bench, Wait

_HELP = ("--help", "--version", "search --help", "fit --help", "predict --help")
_SEARCHES = {
    "": "{table}",
    " --json": "{table} --json",
    " for classes": "{classes}",
    " with boosting": "{table} --strategy boosting",
    " with rules": "{table} --increasing a --decreasing b",
    " with units": "{table} --unit a=m --unit b=1 --unit c=1 --unit d=1/m --unit y=m",
    " with a form": "{table} --form 'a*f(b) + g(c, d)'",
    " with groups": "{groups} --per group",
    " for two targets": "{table} --targets a,y",
    " for rates": "{series} --time t --rates u,v",
}
_OTHERS = {
    "inspect": "inspect {table}",
    "show": "show {run}",
    "show --json": "show {run} --json",
    "fit": "fit {table} --formula 'k*a*exp(-m*b) + sin(2*c)/d' --target y",
    "predict": "predict {run} {table}",
    "score": "score {run} {table}",
    "export": "export {run} --format python",
    "report": "report {run} --output {new_file}",
    "pack": "pack {run} --output {new_file}",
    "unpack": "unpack {pack}",
    "library": "library {pooled}",
    "ensemble": "ensemble {pooled}",
    "simulate": "simulate {rates} --start u=1,v=1 --until 30",
    "resume": "resume {run} --guesses 1000",
}


def _timed(line: str, bench: Bench) -> float:
    return bench.timed(lambda: bench.command(line))


def _listing(line: str, bench: Bench) -> float:
    return bench.timed(lambda: bench.command(line), PARETOSCOPE_HOME=bench.crowded_home)


def _first_listing(bench: Bench) -> float:
    return bench.once(bench.command("runs --json"), PARETOSCOPE_HOME=bench.crowded_home)


WAITS = (
    *(Wait(f"command: {line}", partial(_timed, line), has_sizes=False) for line in _HELP),
    *(
        Wait(f"command: search{name}", partial(_timed, f"search {line} {BRIEFLY}"))
        for name, line in _SEARCHES.items()
    ),
    *(Wait(f"command: {name}", partial(_timed, line)) for name, line in _OTHERS.items()),
    Wait("command: runs --json, of runs just copied in", _first_listing),
    *(Wait(f"command: {line}", partial(_listing, line)) for line in ("runs --json", "runs")),
)
