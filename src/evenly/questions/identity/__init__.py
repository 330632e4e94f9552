"""Does the source match given weights?"""
