"""Is the source uniform?"""
