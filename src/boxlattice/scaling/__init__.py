"""Feature scaling and outlier clipping.

`clip_outliers` is the library's only definition of an outlier. Every scaler builds on the overflow-safe min-max
transform in `granules.range_transform`, which `Granules.unit_weights` uses too.
"""

from boxlattice.scaling.outliers import clip_outliers
from boxlattice.scaling.quantile_scaler import QuantileScaler
from boxlattice.scaling.robust_scaler import RobustScaler

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.scaling.log_tail_scaler import LogTailScaler as LogTailScaler

__all__ = ["QuantileScaler", "RobustScaler", "clip_outliers"]
