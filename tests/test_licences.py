"""No required dependency, direct or not, is copyleft."""

import re
import tomllib
from importlib.metadata import metadata
from pathlib import Path

from packaging.requirements import Requirement

COPYLEFT = re.compile(r"GPL|General Public|\b(MPL|EPL|EUPL|CDDL|OSL|SSPL)\b|Mozilla|Eclipse|CeCILL|BY-SA")


def required():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    waiting, seen = [(line, "") for line in project["dependencies"]], set()
    while waiting:
        line, parent_extra = waiting.pop()
        need = Requirement(line)
        if need.marker and not need.marker.evaluate({"extra": parent_extra}):
            continue
        for extra in ("", *need.extras):
            if (need.name, extra) not in seen:
                seen.add((need.name, extra))
                waiting += [(line, extra) for line in metadata(need.name).get_all("Requires-Dist", [])]
    return {name for name, _ in seen}


def licence(name):
    """A whole licence text also covers bundled runtimes, such as GCC's in SciPy, so only its title counts."""
    about = metadata(name)
    classifiers = [each for each in about.get_all("Classifier", []) if each.startswith("License ::")]
    title = about.get("License", "").strip().partition("\n")[0]
    return about.get("License-Expression") or " ".join([*classifiers, title]).strip()


def test_every_required_dependency_names_a_licence_that_is_not_copyleft():
    licences = {name: licence(name) for name in required()}
    assert "pillow" in licences  # needed only through matplotlib
    assert {name: text for name, text in licences.items() if not text or COPYLEFT.search(text)} == {}
