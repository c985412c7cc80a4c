"""Draw results as bars on a logarithmic scale."""

import math

WIDTH, LABELS, BAR_SPACE, ROW = 720, 130, 500, 22


def draw(panels):
    """`panels` are a title, a unit, and the values by tool."""
    shapes, y = [], 8
    for title, unit, values in panels:
        shapes.append(f'<text x="12" y="{y + 16}" font-weight="bold">{title} (logarithmic scale)</text>')
        low, high = math.log10(min(values.values())) - 0.3, math.log10(max(values.values()))
        for tool, value in values.items():
            y += ROW
            length = (math.log10(value) - low) / (high - low) * BAR_SPACE
            colour = "#1a7f37" if tool == "herd-hooks" else "#8c959f"
            shapes += [
                f'<text x="{LABELS - 8}" y="{y + 16}" text-anchor="end">{tool}</text>',
                f'<rect x="{LABELS}" y="{y + 4}" width="{length:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6:.0f}" y="{y + 16}">{float(f"{value:.2g}"):g}{unit}</text>',
            ]
        y += ROW + 14
    size = f'width="{WIDTH}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
