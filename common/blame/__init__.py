"""Finds by experiment which part of OpenVINO is at fault. docs/blame.md gives the reasoning."""
