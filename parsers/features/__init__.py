"""Feature templates: from YAML text to the integer programs that the kernels run."""

from arcwise.features.layout import Layout
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.features.linear import Linear
