"""`layercheck fix`: from a model that OpenVINO gets wrong to an IR that is right."""
