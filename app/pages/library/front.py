"""The joint front: its plot, its table, the chosen model, and what each run brought."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.boosting.outline import abridged
from srcore.diagnostics.digits import digits_needed
from srcore.errors import UserError
from srcore.library.document import own_settings, short_formula
from srcore.library.models import Library, Pooled, Region, runs_of
from srcore.selection.pick_names import pick_labels
from srcore.store.catalog import open_run
from srcore.tables.phrases import counted, listed

from ...figures.formula import formula_html
from ...figures.library import joint_front_figure
from ...figures.theme import GRAPH_CONFIG, LIGHT, Figure, message_figure, theme_named
from ...views import wording
from ...views.markup import flowing
from ..ids import THEME
from . import ids, reading

_PLOT, _COUNT, _CLEAR = "library-plot", "library-count", "clear-region"
_TABLE, _TABLE_TITLE, _MEMBERS = "library-table", "library-table-title", "library-members"
_ROWS, _OPEN_MEMBERS = "library-rows", "open-library-members"
_SHOWN, _FORMULA, _LEGEND, _FACTS = "library-shown", "library-formula", "library-legend", "library-facts"
_MOST_ROWS = 80


def layout() -> Component:
    head = [
        html.H2("Joint front", className="panel-title"),
        html.Span(id=_COUNT, className="hint"),
        html.Button("Clear region", id=_CLEAR, className="button", hidden=True),
    ]
    config = GRAPH_CONFIG | {"doubleClick": False, "showAxisDragHandles": False}
    plot = dcc.Graph(id=_PLOT, figure=message_figure("", LIGHT), config=config, responsive=True)
    columns = [
        html.Span("Complexity"),
        html.Span(id=_TABLE_TITLE),
        *map(html.Span, ("Training", "Validation")),
    ]
    aria: dict[str, Any] = {"aria-label": "Models"}
    side = [
        html.Div(id=_FACTS, className="chosen-facts"),
        html.Div(id=_FORMULA, className="formula", role="math"),
        html.Div(id=_LEGEND, className="hint"),
        html.Div(columns, className="pooled-row heading"),
        html.Div(id=_TABLE, className="pooled-rows", tabIndex=0, role="listbox", **aria),
    ]
    members = [
        html.Summary("What each run brought", id=_OPEN_MEMBERS),
        html.Div(id=_MEMBERS, className="members", tabIndex=0),
    ]
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            html.Div([plot, html.Div(side, className="side")], className="joint"),
            html.Details(members),
            dcc.Store(id=_SHOWN),
            dcc.Store(id=_ROWS),
        ],
        className="panel",
    )


@callback(
    Output(_PLOT, "figure"),
    Output(_SHOWN, "data"),
    Output(_FACTS, "children"),
    Input(ids.POOL, "data"),
    Input(ids.REGION, "data"),
    Input(ids.MODEL, "data"),
    Input(THEME, "data"),
    on_error=reading.leave_as_it_is,
)
def show_front(
    pool: reading.Pool | None, region: list[float] | None, model_id: str | None, theme: str
) -> tuple[Figure, dict[str, str], list[Component]]:
    library = reading.library_of(pool)
    model = library.by_id.get(model_id or "") or library.recommended
    assert model
    data, settings = library.dataset, library.settings
    if model.id_in_run.startswith("g"):
        with suppress(UserError):
            open_run(model.run).keep([model.id_in_run])
    tree, names = abridged(model.tree, library.symbols.names, own_settings(library, model))
    digits = digits_needed(tree, data, settings) if tree is model.tree else 4
    classes, target = library.encoding.classes, library.symbols.target.name
    left = f"log-odds({target} = {classes.positive})" if classes else target
    shown = {
        "id": model.id,
        "html": formula_html(tree, names, left, digits),
        "spoken": short_formula(library, model),
        "legend": library.symbols.legend_text(model.tree),
    }
    figure = joint_front_figure(library, Region(*region) if region else None, model, theme_named(theme))
    return figure, shown, _facts(library, model)


def _facts(library: Library, model: Pooled) -> list[Component]:
    errors = [f"{library.settings.objective.name} {wording.error(model.train_error)}"]
    if model.validation_error is not None:
        errors.append(f"validation {wording.error(model.validation_error)}")
    found = f"found by {len(model.found_by)} of {counted(len(library.runs), 'run')}"
    address = f"/runs/{model.run}?{urlencode({'model': model.id_in_run})}"
    return [
        html.B(model.id),
        html.Span(pick_labels(library.picks).get(model.id), className="badge pick"),
        html.Span(className="spacer"),
        dcc.Link("Open in its run", href=address, id="open-in-run", className="button"),
        html.Span(
            " · ".join([f"complexity {model.complexity}", *errors, found]),
            className="hint",
            title=listed(model.found_by, 20),
        ),
    ]


@callback(
    Output(_COUNT, "children"),
    Output(_CLEAR, "hidden"),
    Output(_TABLE_TITLE, "children"),
    Output(_ROWS, "data"),
    Input(ids.POOL, "data"),
    Input(ids.REGION, "data"),
    on_error=reading.leave_as_it_is,
)
def list_models(
    pool: reading.Pool | None, region: list[float] | None
) -> tuple[str, bool, str, list[list[str]]]:
    library, models = reading.narrowed(pool, region)
    if not region:
        count = f"{counted(len(models), 'model')} of {counted(len(runs_of(models)), 'run')}."
        legend = "● training  ○ validation." if library.dataset.held_out.any() else ""
        hint = f"{count}  {legend}  Drag over a region to narrow everything below."
        return hint, True, "The front", [_row(library, model) for model in library.front]
    count = f"{len(models):,} of {counted(len(library.models), 'model')} in the region"
    best = _best_at_each_complexity(models)
    title = "The region's models" if len(best) == len(models) else f"The region's best {len(best)}"
    hint = f"{count}, from {len(runs_of(models))} of {counted(len(library.runs), 'run')}."
    return hint, False, title, [_row(library, model) for model in best]


def _best_at_each_complexity(models: Sequence[Pooled]) -> list[Pooled]:
    seen, ranks = Counter[int](), []
    for model in models:
        seen[model.complexity] += 1
        ranks.append(seen[model.complexity])
    return [models[at] for at in sorted(sorted(range(len(models)), key=ranks.__getitem__)[:_MOST_ROWS])]


def _row(library: Library, model: Pooled) -> list[str]:
    """Its id, and its cells as HTML. `library.js` draws them far sooner than Dash would."""
    errors = wording.errors(model, bool(library.dataset.held_out.any()))
    return [model.id, str(model.complexity), str(flowing(short_formula(library, model))), *errors]


@callback(
    Output(_MEMBERS, "children"),
    Input(ids.POOL, "data"),
    Input(_OPEN_MEMBERS, "n_clicks"),
    on_error=reading.leave_as_it_is,
)
def list_members(pool: reading.Pool | None, clicks: int | None) -> Component | None:
    if not clicks:
        return None
    library = reading.library_of(pool)
    found = Counter(run for model in library.models for run in model.found_by)
    on_front = Counter(run for model in library.front for run in model.found_by)
    validated = bool(library.dataset.held_out.any())
    titles = (
        "Run",
        "Inputs",
        "Models",
        "On the front",
        "Its recommended: complexity",
        "training",
        *["validation"] * validated,
    )
    rows = []
    for run in library.runs:
        pick = run.recommended
        errors = wording.errors(pick, validated) if pick else ["–"] * (1 + validated)
        link = dcc.Link(f"{run.name} ({run.id})", href=f"/runs/{run.id}")
        cells = (link, run.inputs, found[run.id], on_front[run.id], pick.complexity if pick else "–", *errors)
        rows.append(html.Tr(list(map(html.Td, cells))))
    return html.Table([html.Thead(html.Tr(list(map(html.Th, titles)))), html.Tbody(rows)], className="facts")


clientside_callback(
    ClientsideFunction("library", "region"),
    Output(ids.REGION, "data"),
    Input(_PLOT, "selectedData"),
    Input(_CLEAR, "n_clicks"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("library", "click"),
    Output(ids.MODEL, "data"),
    Input(_PLOT, "clickData"),
    prevent_initial_call=True,
)
clientside_callback(ClientsideFunction("library", "show"), Input(_SHOWN, "data"), Input(_ROWS, "data"))
