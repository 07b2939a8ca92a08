"""The two questions about a quantised model: are the kernels right, and what does it cost?"""
