"""Does the source have a given shape, or belong to a family with a free parameter?"""
