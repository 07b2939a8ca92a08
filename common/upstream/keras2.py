"""A second try under Keras 2, for a test that uses a layer or an option that Keras 3 dropped."""

import importlib
import importlib.util

import pytest

from common.testing.harness import VERDICT

NOTE = "Keras 3 cannot build this test's model, so Keras 2 did."
IN_USE = pytest.StashKey[bool]()  # on the test


def retry(test: pytest.Function, error: Exception) -> None:
    """Raises the first error again, unless the test now gets as far as a verdict."""
    if VERDICT in test.stash or IN_USE in test.stash or not importlib.util.find_spec("tf_keras"):
        raise error
    test.stash[IN_USE] = True
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tensorflow.keras", importlib.import_module("tf_keras.api._v2.keras"))
        try:
            test.runtest()
        except Exception:
            raise error from None
