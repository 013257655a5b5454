"""One table, saved in each format that holds tables."""

import pandas as pd
import pytest

SAVERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "json": lambda table, path: table.to_json(path, orient="records"),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
}


@pytest.fixture(params=[*SAVERS, "frame"])
def saved(request, tmp_path):
    """A function from a DataFrame to a source that holds it."""

    def save(table: pd.DataFrame, name="results"):
        if request.param == "frame":
            return table
        path = tmp_path / f"{name}.{request.param}"
        SAVERS[request.param](table, path)
        return path

    save.format = request.param
    return save
