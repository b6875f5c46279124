"""The lattice of hyperboxes: values, their operators and their measures."""

from boxlattice.algebra.array import HyperboxArray
from boxlattice.algebra.hyperbox import BoxLike, Hyperbox, Point
from boxlattice.algebra.measures.measure import Measure
from boxlattice.algebra.protocols import Joinable, Lattice, PartiallyOrdered
from boxlattice.algebra.regions.region import Region

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.algebra.array import Selection as Selection
from boxlattice.algebra.array import wrap_box_array as wrap_box_array
from boxlattice.algebra.formulas import DISTANCES as DISTANCES
from boxlattice.algebra.formulas import Bools as Bools
from boxlattice.algebra.formulas import Corners as Corners
from boxlattice.algebra.formulas import DistanceName as DistanceName
from boxlattice.algebra.formulas import Floats as Floats
from boxlattice.algebra.formulas import Indices as Indices
from boxlattice.algebra.formulas import compute_axis_excess as compute_axis_excess
from boxlattice.algebra.formulas import compute_finite_range as compute_finite_range
from boxlattice.algebra.formulas import ignore_overflow as ignore_overflow
from boxlattice.algebra.hyperbox import to_box as to_box
from boxlattice.algebra.hyperbox import wrap_box as wrap_box
from boxlattice.algebra.measures.targets import MeasureTargets as MeasureTargets
from boxlattice.algebra.pairwise import check_distance as check_distance
from boxlattice.algebra.regions.region import compute_region_outline as compute_region_outline
from boxlattice.algebra.svg import PALETTE as PALETTE
from boxlattice.algebra.svg import compute_view_limits as compute_view_limits
from boxlattice.algebra.svg import format_intervals as format_intervals
from boxlattice.algebra.svg import get_class_color as get_class_color
from boxlattice.algebra.svg import render_boxes_svg as render_boxes_svg
from boxlattice.algebra.validation import read_weights as read_weights

__all__ = [
    "BoxLike",
    "Hyperbox",
    "HyperboxArray",
    "Joinable",
    "Lattice",
    "Measure",
    "PartiallyOrdered",
    "Point",
    "Region",
]
