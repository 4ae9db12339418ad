"""The folder that keeps a comparison: classifiers, figures and the report."""

import json
import re
from pathlib import Path

from classify.classifier import RESULTS_FILE
from classify.experiment import Comparison
from classify.report import render
from classify.summary import as_records
from tsg.files import StrPath, writing_text

REPORT_FILE = "report.html"


def save_comparison(comparison: Comparison, folder: StrPath) -> None:
    """Write `SETS.classifier` for each choice of features, `results.json` and `report.html`."""
    folder = Path(folder)
    records = as_records(comparison)
    for result, record in zip(comparison.results, records, strict=True):
        sets = "+".join(result.features.replace(",", " ").split())
        record["classifier"] = re.sub(r"[/\\:]", "-", sets) + ".classifier"  # SN= names a path
        result.classifier.save(folder / record["classifier"])
    with writing_text(folder / RESULTS_FILE) as stream:
        stream.write(json.dumps(records, indent=2) + "\n")
    with writing_text(folder / REPORT_FILE) as stream:
        stream.write(render(comparison))
