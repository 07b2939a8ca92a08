import os

import hypothesis
import pytest
from helpers import LEGACY_BIN, Workspace

pytest_plugins = ["model_fixtures", "page_fixtures", "tflite_fixtures"]

# The experiments on a new failure take seconds, so only the tests of `blame` ask for them.
os.environ["LAYERCHECK_BLAME_LIMIT"] = "0"

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def space(tmp_path, tmp_path_factory, request):
    """All tests share a cache, so that TensorFlow builds each reference once."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if hasattr(request.config, "workerinput") else base
    return Workspace(tmp_path, shared / "cache")


@pytest.fixture
def legacy_bin():
    if not LEGACY_BIN.is_dir():
        pytest.skip("needs the legacy environment, which `nox -s tests` makes on Python up to 3.12")
    return LEGACY_BIN
