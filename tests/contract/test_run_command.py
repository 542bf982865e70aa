"""`plainfit run`. The slopes for birthweight.csv, with and without row 4, are R's."""

import json
import subprocess
import sys

import pytest

from app.cli import main
from tests.support import BIRTHWEIGHT

MODEL = {"analysis": "linear", "outcome": "weight", "terms": ["age", "sex"]}


@pytest.fixture
def recipe(tmp_path):
    def written(name="recipe.json", **changes):
        (tmp_path / name).write_text(json.dumps({"data": str(BIRTHWEIGHT), "analyses": [MODEL], **changes}))
        return str(tmp_path / name)

    return written


@pytest.fixture
def run(capfd):
    def ran(*arguments):
        status = main(["run", *arguments, "--json"])
        return status, [json.loads(line) for line in capfd.readouterr().out.splitlines()]

    return ran


def slope(line):
    return line["results"][0]["tables"]["coefficients"]["age"]["estimate"]


def test_exclusions_belong_to_the_recipe_s_own_file(run, recipe):
    status, [own] = run(recipe(exclude=[4]))
    assert (status, slope(own)) == (0, pytest.approx(138.5, abs=0.05))
    assert own["data"]["columns"]["age"] == {"kind": "number", "missing": 0, "first": "40", "min": 35, "max": 42}
    assert slope(run(recipe(exclude=[4]), "--data", str(BIRTHWEIGHT))[1][0]) == pytest.approx(120.894, abs=1e-3)


def test_one_failure_does_not_stop_the_rest(run, recipe, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    mixed = recipe("mixed.json", analyses=[{"analysis": "guess"}, MODEL])
    status, lines = run(
        recipe(data="absent.csv"), str(tmp_path / "broken.json"), recipe("far.json", exclude=[99]), mixed
    )
    assert status == 1
    assert "absent.csv" in lines[0]["error"] and "not valid JSON" in lines[1]["error"] and "row 99" in lines[2]["error"]
    assert "no analysis called “guess”" in lines[3]["results"][0]["error"]
    assert "about 121" in lines[3]["results"][1]["summary"]


def test_the_report_keeps_names_as_text(run, recipe, tmp_path):
    run(recipe(analyses=[{**MODEL, "name": "<script>"}]), "--report", str(tmp_path / "report.html"))
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "about 121" in report and "&lt;script&gt;" in report


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from app.cli import main; main(['run', sys.argv[1]])", "PySide6 sklearn core.analyses.pca"),
        ("import app.start", "scipy pandas pyqtgraph sklearn statsmodels"),
    ],
)
def test_what_is_not_needed_is_not_imported(recipe, code, unwanted):
    check = f"import sys; {code}; sys.exit(any(name in sys.modules for name in {unwanted.split()}))"
    assert subprocess.run([sys.executable, "-c", check, recipe()], capture_output=True).returncode == 0
