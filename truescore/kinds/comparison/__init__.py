"""The regression gate: is a candidate run worse than its baseline?"""
