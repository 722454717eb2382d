"""Writes the text table fixtures with NumPy and Python's csv module: python make_text.py."""

import csv
from pathlib import Path

import numpy as np


def main() -> None:
    folder = Path(__file__).parent / "text"
    folder.mkdir(exist_ok=True)
    np.savetxt(folder / "savetxt.txt", [[1.5, np.nan], [-np.inf, 1e-300]], header="run 7\ntime value", footer="end")
    np.savetxt(folder / "complex.txt", [[1 + 2j, -0.5 - 4j]])
    rows = [
        ["Messung 7", "", "", ""],
        ["Tag", "Ort", "Größe", "ok"],
        ["2024-02-29", 'Köln; "Nord"\nTor 2', "1.234,5", "TRUE"],
        ["", "€ 😀", "-0,25", "FALSE"],
    ]
    with open(folder / "records.csv", "w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)


if __name__ == "__main__":
    main()
