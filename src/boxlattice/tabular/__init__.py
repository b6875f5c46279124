"""Column types of tables, shared by the estimators and the file readers."""

# Shared with the other packages, but not part of the public API.
from boxlattice.tabular.column_encoding import parse_text_format as parse_text_format
from boxlattice.tabular.date_formats import DateOrder as DateOrder
from boxlattice.tabular.date_formats import match_date as match_date
from boxlattice.tabular.encoding import Encoding as Encoding
from boxlattice.tabular.encoding import to_table as to_table
from boxlattice.tabular.errors import ColumnValueError as ColumnValueError
from boxlattice.tabular.errors import describe_values as describe_values
from boxlattice.tabular.formatting import decode_quantity as decode_quantity
from boxlattice.tabular.formatting import decode_value as decode_value
from boxlattice.tabular.formatting import format_value as format_value
from boxlattice.tabular.formatting import is_time as is_time
from boxlattice.tabular.formatting import round_to_time_resolution as round_to_time_resolution
from boxlattice.tabular.missing_values import Imputer as Imputer
from boxlattice.tabular.missing_values import append_missing_indicators as append_missing_indicators
from boxlattice.tabular.missing_values import fill_missing_values as fill_missing_values
from boxlattice.tabular.number_formats import EXACT_FLOAT_OPTIONS as EXACT_FLOAT_OPTIONS
from boxlattice.tabular.number_formats import count_templates as count_templates
from boxlattice.tabular.number_formats import match_number as match_number
from boxlattice.tabular.patterns import BLANK_MARKERS as BLANK_MARKERS
from boxlattice.tabular.patterns import CURRENCY as CURRENCY
from boxlattice.tabular.patterns import MISSING_MARKERS as MISSING_MARKERS
from boxlattice.tabular.patterns import NUMERIC_MISSING_MARKERS as NUMERIC_MISSING_MARKERS
from boxlattice.tabular.row_adapter import RowAdapter as RowAdapter
from boxlattice.tabular.row_adapter import to_rows as to_rows
from boxlattice.tabular.schema import Column as Column
from boxlattice.tabular.schema import ColumnKind as ColumnKind
from boxlattice.tabular.schema import count_axes as count_axes
from boxlattice.tabular.schema import get_missing_axes as get_missing_axes
from boxlattice.tabular.schema import get_value_axes as get_value_axes
from boxlattice.tabular.training_data import TrainingData as TrainingData
from boxlattice.tabular.training_data import read_batch as read_batch
from boxlattice.tabular.training_data import read_training_data as read_training_data
from boxlattice.tabular.type_inference import MAX_CODE_COUNT as MAX_CODE_COUNT
from boxlattice.tabular.type_inference import TextColumn as TextColumn
from boxlattice.tabular.type_inference import factorize_values as factorize_values
