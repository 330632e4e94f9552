"""Laws with and without poles, and the forms in which programs save their values."""

import numpy as np
from scipy import stats

LAWS = [
    stats.norm(),
    stats.norm(5, 0.5),
    stats.uniform(),
    stats.expon(),
    stats.beta(0.3, 0.3),
    stats.beta(0.1, 0.1),
    stats.beta(5, 0.2),
    stats.beta(0.3, 0.3, -1, 2),
    stats.gamma(0.05),
    stats.gamma(0.3, 1),
    stats.dweibull(0.4),
]
FORMS = {
    "float64": [
        ".6f",
        ".7f",
        ".12f",
        ".15f",
        ".20f",
        ".30f",
        ".7g",
        ".12g",
        ".15g",
        "7 as float32",
        "12 as float32",
    ],
    "float32": [".6f", ".7f", ".8f", ".12f", ".6g", ".8g", ".15g", "shortest", "list"],
    "float16": [".6f", ".12f", ".6g", "shortest", "list"],
}


def saved(values, form):
    """As doubles that were read back from text, or rounded and then kept as float32."""
    if form == "list":
        return values.tolist()
    if form == "shortest":
        return values.astype(str).astype(float)
    if form.endswith("as float32"):
        return values.round(int(form.split()[0])).astype(np.float32)
    return np.array([float(format(value, form)) for value in values.tolist()])
