"""Labelled boxes with supports, and purity queries on them."""

from boxlattice.granules.granules import Granule, Granules

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.granules.containment import find_containing_boxes as find_containing_boxes
from boxlattice.granules.granules import Label as Label
from boxlattice.granules.granules import replace_fields as replace_fields
from boxlattice.granules.granules import wrap_granules as wrap_granules
from boxlattice.granules.ordering import find_first_duplicates as find_first_duplicates
from boxlattice.granules.purity import find_pure as find_pure
from boxlattice.granules.purity import find_witness_index as find_witness_index
from boxlattice.granules.purity import find_witness_indices as find_witness_indices
from boxlattice.granules.purity import get_sample_index as get_sample_index
from boxlattice.granules.purity import is_within_tolerance as is_within_tolerance
from boxlattice.granules.purity import pad_tolerance as pad_tolerance
from boxlattice.granules.purity import reuse_sample_index as reuse_sample_index
from boxlattice.granules.range_transform import compute_unit_weights as compute_unit_weights
from boxlattice.granules.range_transform import scale_to_range as scale_to_range
from boxlattice.granules.range_transform import unscale_from_range as unscale_from_range
from boxlattice.granules.sampling import assign_folds as assign_folds
from boxlattice.granules.sampling import resample_systematically as resample_systematically
from boxlattice.granules.sampling import subsample_granules as subsample_granules
from boxlattice.granules.statistics import compute_group_means as compute_group_means
from boxlattice.granules.statistics import compute_midpoints as compute_midpoints
from boxlattice.granules.validation import Labels as Labels
from boxlattice.granules.validation import encode_labels as encode_labels
from boxlattice.granules.validation import merge_classes as merge_classes
from boxlattice.granules.validation import read_sample_weight as read_sample_weight
from boxlattice.granules.validation import to_labels as to_labels
from boxlattice.granules.weights import are_copy_counts as are_copy_counts
from boxlattice.granules.weights import compute_error_costs as compute_error_costs
from boxlattice.granules.weights import compute_sample_unit as compute_sample_unit

__all__ = ["Granule", "Granules"]
