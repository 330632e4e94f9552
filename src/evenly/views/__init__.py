"""Maps onto small tables, which show a structured bias early. Read the modules in this order:

catalogue  which families of views a domain has; they are in `builtin` and `custom`
family     a family counts codes into tables, and makes checks of the tables
check      one table with its chances, and its p-value
evidence   all the checks of a sample, under one level. It calls the last three:
screen     skips the checks where it can show that none would reject
distance   bounds the size of a bias
findings   puts the failed checks into words

`intervals` stands apart. It checks values in order against any chances, or another sample.
"""
