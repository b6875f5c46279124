"""Metadata of the named benchmark data sets: expected shape, download source and attribution."""

import attrs


@attrs.frozen
class CatalogEntry:
    """A downloadable data set. `source` is an OpenML id or a URL; `shape` is the expected shape of `X`."""

    shape: tuple[int, int]
    source: int | str
    credit: str


_MASS_URL = "https://vincentarelbundock.github.io/Rdatasets/csv/MASS/"
_CLUSTERING_URL = (
    "https://raw.githubusercontent.com/deric/clustering-benchmark/"
    "4bf9456ff60a5c9a8d89ea7f267fc3e13eeb87c9/src/main/resources/datasets/artificial/"
)
_RIPLEY = "B. D. Ripley, Pattern Recognition and Neural Networks, 1996"
_ROBOT = "Freire, Barreto, Veloso and Varela, LARS 2009; UCI 194"
_WOLBERG = "W. H. Wolberg, University of Wisconsin Hospitals, Madison; Wolberg and Mangasarian, 1990; UCI 15"

CATALOG = {
    "banknote": CatalogEntry((1372, 4), 1462, "V. Lohweg, Hochschule Ostwestfalen-Lippe, 2013; UCI 267"),
    "cancer1": CatalogEntry((683, 9), 15, _WOLBERG),
    "cancer1_missing": CatalogEntry((699, 9), 15, _WOLBERG),
    "car": CatalogEntry((1728, 6), 40975, "Bohanec and Rajkovic, 1988; UCI 19"),
    "phoneme": CatalogEntry(
        (5404, 5), 1489, "D. Van Cappel, Thomson-Sintra; ESPRIT projects ROARS and ELENA, 1993"
    ),
    "ripley_test": CatalogEntry((1000, 2), _MASS_URL + "synth.te.csv", _RIPLEY),
    "ripley_train": CatalogEntry((250, 2), _MASS_URL + "synth.tr.csv", _RIPLEY),
    "semeion": CatalogEntry(
        (1593, 256), 1501, "Tactile Srl and Semeion Research Center; Buscema, 1998; UCI 178"
    ),
    "sensor2": CatalogEntry((5456, 2), 1526, _ROBOT),
    "sensor4": CatalogEntry((5456, 4), 1526, _ROBOT),
    "shuttle": CatalogEntry(
        (58000, 9), 40685, "NASA and J. Catlett; Michie, Spiegelhalter and Taylor, 1994; UCI 148"
    ),
    "spiral3": CatalogEntry(
        (312, 2), _CLUSTERING_URL + "3-spiral.arff", "Chang and Yeung, Pattern Recognition 41, 2008"
    ),
    "wilt": CatalogEntry((4839, 5), 40983, "Johnson, Tateishi and Hoan, 2013; UCI 285"),
    "yeast1": CatalogEntry((1484, 8), 181, "Horton and Nakai, 1996, UCI 110; in two classes by KEEL, 2011"),
}

BUNDLED_DATASETS = {
    "iris": ("load_iris", "R. A. Fisher, 1936"),
    "wine": ("load_wine", "M. Forina et al., PARVUS; UCI 109"),
    "breast_cancer": ("load_breast_cancer", "Wolberg, Street and Mangasarian, 1993; UCI 17"),
    "digits": ("load_digits", "E. Alpaydin and C. Kaynak, 1998; UCI 80"),
}
"""Data sets bundled with scikit-learn, as (name of the loader function, attribution)."""

CAR_CATEGORY_ORDERS = [
    ["low", "med", "high", "vhigh"],
    ["low", "med", "high", "vhigh"],
    ["2", "3", "4", "5more"],
    ["2", "4", "more"],
    ["small", "med", "big"],
    ["low", "med", "high"],
]
"""The categories of each ordinal column of the car data set, in ascending order."""
