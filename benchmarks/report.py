"""Figures that accumulate over runs, as JSON and as Markdown tables."""

import json
import os
import platform
import re
from pathlib import Path

import arcwise


class Report:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._setup = f"arcwise {arcwise.__version__}, Python {platform.python_version()}, {_processor()}"
        stored = json.loads(path.read_text("utf-8")) if path.exists() else {"setups": [], "tables": {}}
        self._setups: list[str] = stored["setups"]
        self._tables: dict[str, dict[str, dict[str, float]]] = stored["tables"]

    def record(self, table: str, row: str, figures: dict[str, float]) -> None:
        """Saves at once, so that an interrupted run keeps what it measured."""
        self._tables.setdefault(table, {}).setdefault(row, {}).update(figures)
        if self._setup not in self._setups:
            self._setups.append(self._setup)
        self._path.write_text(json.dumps({"setups": self._setups, "tables": self._tables}, indent=2) + "\n", "utf-8")

    def markdown(self) -> str:
        lines = [f"Measured with {setup}." for setup in self._setups]
        for title, rows in self._tables.items():
            columns = list(dict.fromkeys(column for figures in rows.values() for column in figures))
            lines += ["", f"### {title}", "", _line(["", *columns]), _line(["---", *["--:"] * len(columns)])]
            lines += [_line([row, *(cell(figures.get(name)) for name in columns)]) for row, figures in rows.items()]
        return "\n".join(lines)


def cell(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{named[1] if named else platform.machine()} ({os.cpu_count()} CPUs)"
