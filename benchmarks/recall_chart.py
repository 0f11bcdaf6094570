"""Draw docs/benchmarks.svg from the quality table of docs/benchmarks.md.

python benchmarks/recall_chart.py
"""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
SERIES = {"citemem": "#1f6feb", "citemem, words alone": "#8cb8f8", "BM25": "#9aa4af"}
LEFT, SCALE, BAR = 170, 4.2, 24


def rows() -> list[tuple[str, list[float]]]:
    """The lines that start with a data set's name, and end in a figure for each series."""
    lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").splitlines()
    table = [line.strip("|").split("|") for line in lines if line.startswith(("| LoC", "| Lon"))]
    return [
        (f"{cells[0].strip()}: {cells[1].strip()}, %", [float(c.strip(" *")) for c in cells[-3:]])
        for cells in table
    ]


def draw() -> str:
    shapes, top = [], 28
    for title, figures in rows():
        shapes.append(f'<text x="16" y="{top}" font-weight="bold">{title}</text>')
        for (name, colour), figure in zip(SERIES.items(), figures, strict=True):
            top += BAR
            width = round(figure * SCALE)
            shapes += [
                f'<text x="{LEFT - 8}" y="{top}" text-anchor="end">{name}</text>',
                f'<rect x="{LEFT}" y="{top - 14}" width="{width}" height="18" fill="{colour}"/>',
                f'<text x="{LEFT + width + 6}" y="{top}">{figure:.1f}</text>',
            ]
        top += 40
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{top - 20}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "benchmarks.svg").write_text(draw(), encoding="utf-8")
