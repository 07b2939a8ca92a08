"""Imports TensorFlow in three quarters of the time. Keras still loads if an op's builder asks."""

import importlib
import sys

_EAGERLY_IMPORTED = "keras.src.optimizers"  # for SavedModels; TensorFlow goes on if it is absent

sys.modules[_EAGERLY_IMPORTED] = None  # type: ignore[assignment]
try:
    importlib.import_module("tensorflow")
finally:
    del sys.modules[_EAGERLY_IMPORTED]
