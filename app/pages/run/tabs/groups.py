"""The views of the Fit tab for a run with parameters for each group."""

import math

from srcore.errors import UserError

from ....figures.theme import message_figure
from ....views import groups
from ....views.groups import PAGE
from ..screen import Screen


def curves(screen: Screen) -> str:
    """The table's page of groups is in colour, or the one group that the user has picked from it."""
    judged, theme = screen.judged, screen.theme
    labels, orders = judged.dataset.groups, groups.orders(judged)
    order, sought = screen.one_of("groups.order", orders), screen.choice("groups.find").strip().casefold()
    found = [group for group in orders[order] if sought in labels[group].casefold()]
    # Another order or search starts at its first page.
    paging, pages = f"groups.page {order} {sought}", math.ceil(len(found) / PAGE)
    page = max(min(int(screen.number(paging) or 1), pages), 1)
    listed = found[(page - 1) * PAGE : page * PAGE]
    colours = dict(zip(listed if pages > 1 else sorted(listed), theme.series, strict=False))
    picked = {group: colours[group] for group in listed if group == screen.number("group")}
    options = groups.abscissae(judged)
    figure, caption = message_figure("No numeric input varies within the groups.", theme), ""
    if options:
        along = screen.one_of("groups.along", options)
        figure, caption = groups.curves_picture(judged, options[along], picked or colours, theme)
        figure["layout"]["uirevision"] = f"{screen.model_id} {along}"
    table = groups.values_table(judged, listed)
    return screen.render(
        "groups/curves",
        figure=figure,
        caption=caption,
        options={key: judged.title(each.name) for key, each in options.items()},
        orders={name: name for name in orders},
        is_long=len(labels) > PAGE,
        paging=(paging, page, pages),
        headings=table.headings,
        rows=[(group, colours[group], row) for group, row in zip(listed, table.rows, strict=True)],
        picked=picked,
        warnings=groups.warnings(judged),
        remark=groups.table_caption(judged),
        relations={
            name: (trait := next(iter(groups.correlations(judged, name)), ""), judged.symbol(trait).name)
            for name in groups.table_of(judged).names
        },
    )


def relations(screen: Screen) -> str:
    judged = screen.judged
    if not (names := groups.table_of(judged).names):
        raise UserError("This model has no parameter for each group. Under Edit, a constant can become one.")
    parameter = screen.one_of("parameter", names)
    correlations = groups.correlations(judged, parameter)
    trait = screen.one_of("trait", correlations) if correlations else None
    figure = groups.relation_picture(judged, parameter, trait, screen.theme)
    figure["layout"]["uirevision"] = f"{screen.model_id} {parameter} {trait}"
    return screen.render(
        "groups/relations",
        figure=figure,
        names=names,
        parameter=parameter,
        traits={name: judged.symbol(name).label for name in groups.traits(judged)},
        trait=trait,
        is_settled=groups.table_of(judged).settled(parameter).all(),
        correlation=correlations.get(trait or ""),
    )
