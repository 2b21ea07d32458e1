"""A bar for each arm on the CPU: its orbits a second."""

from bench.card.page.figures import number, threads_text
from bench.card.page.kepler_tables import Kepler
from bench.card.settings import Record

WIDTH, LABELS, LONGEST_BAR, TOP, ROW = 720, 150, 490, 62, 26
OURS, THEIRS = "#1f6fb2", "#a9b1ba"


def chart(record: Record) -> str:
    kepler = Kepler(record)
    rates = {
        arm: 1 / kepler.seconds_an_orbit(arm)
        for arm in kepler.fastest_first()
        if not record["arms"][arm]["on_gpu"]
    }
    height = TOP + ROW * len(rates) + 10
    threads = threads_text(record["threads"])
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        '<text x="16" y="26" font-size="16" font-weight="bold">Kepler orbits a second</text>',
        f'<text x="16" y="46" fill="#555">{threads} of {record["cpu"]}; each arm at its largest N</text>',
    ]
    for row, (arm, rate) in enumerate(rates.items()):
        y, length = TOP + ROW * row, LONGEST_BAR * rate / max(rates.values())
        colour = OURS if arm.startswith("kernelc") else THEIRS
        lines += [
            f'<text x="{LABELS - 8}" y="{y + 14}" text-anchor="end">{arm}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="19" fill="{colour}"/>',
            f'<text x="{LABELS + length + 6:.1f}" y="{y + 14}">{number(rate)}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
