"""Figures and notebook pages. Ids and names are shown as text, never as markup or mathematics."""

import base64
import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

# For an id, its pixels from the top row down, and the same as a PNG.
Thumbnails: TypeAlias = dict[str, tuple[NDArray[Any], bytes]]

COLUMNS = 8
TILE, TITLE, TIP = 1.15, 0.3, 0.42  # Inches.


def new_figure(width: float, height: float) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("figures need matplotlib: pip install matplotlib") from error
    figure = pyplot.figure(figsize=(width, height))
    # Or a notebook would show it twice. It can still be shown, changed and saved.
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)
    return figure


def draw(axes: Any, pixels: NDArray[Any], **placing: Any) -> None:
    axes.imshow(pixels.squeeze(), cmap="gray", vmin=0, vmax=255, origin="upper", **placing)


def gallery(titles: Sequence[str], members: Sequence[Sequence[str]], thumbnails: Thumbnails) -> Any:
    heights = [TITLE + TILE * -(-len(ids) // COLUMNS) for ids in members]
    width, height = TILE * max(min(max(map(len, members)), COLUMNS), 4), sum(heights)
    figure = new_figure(width, height)
    top = height
    for title, ids, block in zip(titles, members, heights, strict=True):
        figure.text(0.004, (top - 0.75 * TITLE) / height, title, parse_math=False)
        for place, name in enumerate(ids):
            row, column = divmod(place, COLUMNS)
            bottom = top - TITLE - TILE * (row + 1)
            axes = figure.add_axes(
                (column * TILE / width, bottom / height, 0.98 * TILE / width, 0.98 * TILE / height)
            )
            axes.set_axis_off()
            if name in thumbnails:
                draw(axes, thumbnails[name][0])
            colour = "white" if name in thumbnails else "black"
            axes.text(
                0.03,
                0.03,
                name,
                size=6,
                color=colour,
                transform=axes.transAxes,
                parse_math=False,
                clip_on=True,
            )
        top -= block
    return figure


def tree(nodes: Table, titles: Sequence[str], medoids: Thumbnails) -> Any:
    """Each node comes before its children. The root's parent is 0."""
    children: dict[int, list[int]] = {}
    depths = {0: -1}
    for node, parent in zip(nodes["node"], nodes["parent"], strict=True):
        children.setdefault(parent, []).append(node)
        depths[node] = depths[parent] + 1
    tips = sorted(
        (row for row in nodes if row["node"] not in children), key=lambda row: row["first_cluster"]
    )
    places = {row["node"]: float(place) for place, row in enumerate(tips)}
    end = max(depths.values()) + 0.5
    figure = new_figure(TIP * (end + 15), TIP * len(tips))
    axes = figure.add_axes((0, 0, 1, 1))
    for node in nodes["node"][::-1]:
        if below := children.get(node):
            ends = [places[child] for child in below]
            places[node] = sum(ends) / len(ends)
            axes.vlines(depths[node], min(ends), max(ends), "0.3", linewidth=1)
        axes.hlines(
            places[node], depths[node] - 1, depths[node] if below else end, "0.3", linewidth=1
        )
    for place, row in enumerate(tips):
        first, last = row["first_cluster"], row["first_cluster"] + row["classes"] - 1
        title = titles[first - 1] if first == last else f"Classes {first} to {last}"
        if row["medoid"] in medoids:
            draw(
                axes,
                medoids[row["medoid"]][0],
                extent=(end, end + 0.96, place + 0.48, place - 0.48),
            )
        axes.text(
            end + (1.2 if medoids else 0.2),
            place,
            f"{title} [{row['size']}]",
            va="center",
            size=9,
            parse_math=False,
        )
    axes.set(xlim=(-0.5, end + 14.5), ylim=(len(tips) - 0.5, -0.5))
    axes.set_axis_off()
    return figure


def scatter_map(places: Table, thumbnails_of: Callable[[list[str]], Thumbnails]) -> Any:
    """With the galaxy nearest each node of a grid, where one is near."""
    points = np.column_stack([places["tsne_x"], places["tsne_y"]])
    cell = float(np.ptp(points, axis=0).max() or 1) / 11
    nodes = np.round(points / cell)
    away = np.abs(points / cell - nodes).max(axis=1)
    order = np.argsort(away)[: np.count_nonzero(away < 0.2)]
    rows = order[np.unique(nodes[order], axis=0, return_index=True)[1]]
    thumbnails = thumbnails_of([str(name) for name in places["id"][rows]])
    figure = new_figure(9, 9)
    axes = figure.add_subplot(xlabel="tsne_x", ylabel="tsne_y")
    size = min(max(2e4 / len(points), 0.5), 20)
    axes.scatter(
        *points.T, s=size, c=places["cluster"], cmap="turbo", linewidths=0, rasterized=True
    )
    for name, (x, y) in zip(map(str, places["id"][rows]), points[rows], strict=True):
        if name in thumbnails:
            half = 0.3 * cell
            draw(
                axes, thumbnails[name][0], extent=(x - half, x + half, y - half, y + half), zorder=2
            )
    low, high = points.min(axis=0) - cell / 2, points.max(axis=0) + cell / 2
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    return figure


def page(
    caption: str, rows: Iterable[tuple[str, int, Sequence[str]]], thumbnails: Thumbnails
) -> str:
    def picture(name: str) -> str:
        data = base64.b64encode(thumbnails[name][1]).decode()
        return (
            f'<img src="data:image/png;base64,{data}" title="{html.escape(name)}" '
            f'alt="{html.escape(name)}" width="64" style="display: inline; margin: 1px">'
        )

    left = '<td style="text-align: left">'
    body = "".join(
        f"<tr>{left}{html.escape(title)}</td><td>{size}</td>"
        f"{left}{''.join(picture(name) for name in ids if name in thumbnails)}</td></tr>"
        for title, size, ids in rows
    )
    # The class keeps MathJax from reading dollars.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(caption)}</p><table>'
        f"<tr><th>Class</th><th>Galaxies</th><th>Random members</th></tr>{body}</table></div>"
    )
