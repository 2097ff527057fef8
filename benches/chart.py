#!/usr/bin/env python3
"""Draws the README's chart from the query benchmark's tables.

cargo bench --bench index -- --table | python3 benches/chart.py > docs/speed.svg
"""

import sys
from html import escape

WORKLOADS = ("profiles/", "tags/")
WIDTH, LABELS, MARGIN, TOP, ROW = 720, 230, 60, 44, 26


def speeds(lines):
    """Each query's name and its speed as a multiple of CRoaring's."""
    for line in lines:
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if "vs croaring" in cells:
            column = cells.index("vs croaring")
        elif cells and cells[0].startswith(WORKLOADS):
            yield cells[0].replace("/", ": "), float(cells[column].removesuffix("x"))


def chart(bars):
    scale = (WIDTH - LABELS - MARGIN) / max(1, *(speed for _, speed in bars))
    bottom, peer = TOP + ROW * len(bars), LABELS + scale
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" width="{WIDTH}" font-family="sans-serif" font-size="13">'
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield '<text x="16" y="26" font-size="15" font-weight="bold">Speed as a multiple of CRoaring\'s, on one thread</text>'
    for row, (name, speed) in enumerate(bars):
        y, length = TOP + ROW * row, speed * scale
        yield f'<text x="{LABELS - 10}" y="{y + 14}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="19" fill="#3b7dc4"/>'
        yield f'<text x="{LABELS + length + 6:.1f}" y="{y + 14}">{speed:.1f}x</text>'
    yield f'<path d="M{peer:.1f} {TOP - 4}V{bottom + 4}" stroke="#000" stroke-dasharray="4 3"/>'
    yield f'<text x="{peer:.1f}" y="{bottom + 19}" text-anchor="middle">CRoaring</text>'
    yield "</svg>"


if __name__ == "__main__":
    bars = list(speeds(sys.stdin))
    if not bars:
        sys.exit("Pipe in the output of `cargo bench --bench index -- --table`")
    print(*chart(bars), sep="\n")
