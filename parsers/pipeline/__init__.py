"""Documents, and the stages that annotate them."""

from arcwise.pipeline.doc import Doc
from arcwise.pipeline.stage import AFRESH, PLAIN, Request, Stage, Step, run
