"""Invented documents."""

from pdfminer.fontmetrics import FONT_METRICS

from collectors.reports.extract import extract
from collectors.rows import Exclusion
from monitor.catalog.benchmarks import BenchmarkCatalog

CATALOG = BenchmarkCatalog()
SIZE, PITCH, PADDING = 8, 11, 5


def benchmark_id(row):
    return CATALOG.resolve(row.benchmark, row.setting).id


def table(*rows):
    header, *body = rows
    return "\n".join(
        [f"| {header} |", "|" + "---|" * (header.count("|") + 1), *(f"| {row} |" for row in body)]
    )


def card(model, score=71.5):
    return (
        f"# {model}\n\n{table(f'Benchmark | {model} | GPT-4o', f'GPQA Diamond | {score} | 49.9')}\n".encode()
    )


def rows_of(text, name="report.md", **options):
    return extract(text if isinstance(text, bytes) else text.encode(), name, **options).rows


def accepted(rows):
    return {(row.model, row.benchmark, row.printed) for row in rows if row.exclusion is not Exclusion.REVIEW}


def counted(rows):
    return {(row.model, benchmark_id(row), row.printed) for row in rows if row.exclusion is None}


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y, text), then optionally a size and a text matrix. Y runs downwards."""

    def shown(x, y, text, size=10, matrix="1 0 0 1"):
        escaped = text.replace("(", r"\(").replace(")", r"\)")
        return f"BT /F1 {size} Tf {matrix} {x} {800 - y} Tm ({escaped}) Tj ET\n"

    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        stream = "".join(shown(*item) for item in page)
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F1 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}endstream")
    text, index = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    end = f"trailer\n<</Size {count}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return f"{text}xref\n0 {count}\n0000000000 65535 f \n{index}{end}".encode("latin-1")


def placed(top, xs, *rows):
    """Rows of cells parted by "|", flush left at `xs`."""
    return [
        (x, top + 13 * number, text.strip())
        for number, row in enumerate(rows)
        for x, text in zip(xs, row.split("|"), strict=True)
        if text.strip()
    ]


def width(text):
    return sum(FONT_METRICS["Helvetica"][1][letter] for letter in text) * SIZE / 1000


def typeset(cells, *, rotated=(), caption="Chat models."):
    """Each cell is (row, column, rows spanned, columns spanned, text), and is centred in its span."""
    widths = [0.0] * max(column + across for _, column, _, across, _ in cells)
    for _, column, _, across, text in sorted(cells, key=lambda cell: cell[3]):
        needed = (SIZE if text in rotated else width(text)) + 2 * PADDING
        widths[column + across - 1] += max(0, needed - sum(widths[column : column + across]))
    page = [(30, 80, f"Table 1: {caption}", SIZE)]
    for row, column, down, across, text in sorted(cells):
        x = 20 + sum(widths[:column]) + sum(widths[column : column + across]) / 2
        y = 100 + PITCH * (row + (down - 1) / 2)
        on_end = (x + 3, y + width(text) / 2 - 3, text, SIZE, "0 1 -1 0")
        page.append(on_end if text in rotated else (x - width(text) / 2, y, text, SIZE))
    return rows_of(pdf(page))
