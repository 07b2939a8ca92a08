"""The base class of upstream's Keras layer tests."""

from common.tf_layer_test_class import CommonTFLayerTest
from common.upstream import keras_test


class CommonTF2LayerTest(CommonTFLayerTest):
    _layercheck_keras = True
    _layercheck_run = staticmethod(keras_test.check)
