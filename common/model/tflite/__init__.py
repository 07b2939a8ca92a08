"""In a worker: TFLite's side of the seam. It loads, answers, bounds and cuts a .tflite."""
