"""Do two samples come from one source?"""
